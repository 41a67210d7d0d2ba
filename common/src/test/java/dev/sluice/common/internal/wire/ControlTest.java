package dev.sluice.common.internal.wire;

import static dev.sluice.common.internal.wire.Stored.PUBLISHED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;

/** Records like these are in users' topics. Add samples for a new format; never change one. */
class ControlTest {
    @Test
    void eachOrderKeepsItsStoredForm() {
        frozen(new Control.Pause(null, true), 1, "pause/", "1 true");
        frozen(new Control.Pause("mail/zoë", false), 1, "pause/mail/zoë", "1 false");
        frozen(new Control.Cancel("a/1", PUBLISHED), 1, "cancel/a/1", "1 2026-03-01T12:00:00.250Z");
        frozen(new Control.Cancel("a/1", null), 1, "cancel/a/1", null);
        frozen(new Control.Demand("w1", 12.5), 2, "demand/w1", "1 12.5");
        frozen(new Control.Demand("w1", 2.5e7), 2, "demand/w1", "1 2.5E7");
        frozen(new Control.Demand("w1", -1), 2, "demand/w1", null);
        frozen(new Control.Concurrency(16), 1, "set/concurrency", "1 16");
        frozen(new Control.Concurrency(null), 1, "set/concurrency", "1 none");
        frozen(new Control.Rate(0.001), 1, "set/rate", "1 0.001");
        frozen(new Control.Rate(1e6), 1, "set/rate", "1 1000000.0");
        frozen(new Control.Rate(null), 1, "set/rate", "1 none");
    }

    @Test
    void otherKindsAndVersionsAreIgnored() {
        assertThat(parse(null, "1 true")).isEmpty();
        assertThat(parse("pause", "1 true")).isEmpty();
        assertThat(parse("checkpoint/3", "1 true")).isEmpty();
        assertThat(parse("pause/", "2 true")).isEmpty();
        assertThat(parse("pause/", "")).isEmpty();
        assertThat(parse("set/colour", "1 7")).isEmpty();
        assertThat(parse("set/rate", "2 7")).isEmpty();
    }

    @Test
    void aDamagedValueOrdersNothing() {
        assertThat(parse("pause/", "1 yes")).contains(new Control.Pause(null, false));
        assertThat(parse("cancel/a", "1 tomorrow")).contains(new Control.Cancel("a", null));
        assertThat(parse("cancel/a", "1 +999999999-01-01T00:00:00Z")).contains(new Control.Cancel("a", null));
        assertThat(parse("demand/w1", "1 NaN")).contains(new Control.Demand("w1", -1));
        assertThat(List.of("1 0", "1 -3", "1 NaN", "1 Infinity", "1 99999999999", "1 many", "1 "))
                .allSatisfy(value -> {
                    assertThat(parse("set/concurrency", value)).isEmpty();
                    assertThat(parse("set/rate", value)).isEmpty();
                });
    }

    private static void frozen(Control order, int partition, String key, String value) {
        assertThat(order.partition()).isEqualTo(partition);
        assertThat(order.key()).isEqualTo(bytes(key));
        assertThat(order.value()).isEqualTo(bytes(value));
        assertThat(parse(key, value)).contains(order);
    }

    private static Optional<Control> parse(String key, String value) {
        return Control.parse(new ConsumerRecord<>("q.state", 1, 0, bytes(key), bytes(value)));
    }

    private static byte[] bytes(String text) {
        return text == null ? null : text.getBytes(UTF_8);
    }
}
