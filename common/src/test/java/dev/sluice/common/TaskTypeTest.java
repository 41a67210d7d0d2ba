package dev.sluice.common;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatRuntimeException;

import org.apache.kafka.common.header.internals.RecordHeaders;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TaskTypeTest {
    record Order(int count, Object price) {}

    private static final TaskType<Order> ORDER = TaskType.json("orders", "place", Order.class);

    @Test
    void jsonKeepsEveryDigitAndIgnoresUnknownFields() {
        Order order = decode("{\"count\":2,\"price\":0.12345678901234567890123,\"added\":true}");

        assertThat(ORDER.codec().encode("orders", new RecordHeaders(), order))
                .asString(UTF_8)
                .isEqualTo("{\"count\":2,\"price\":0.12345678901234567890123}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "null", "{", "{\"count\":1.5}", "{\"count\":1} {}", "[]"})
    void jsonOfAnotherShapeIsNotGuessedAt(String value) {
        assertThatRuntimeException().isThrownBy(() -> decode(value));
    }

    @Test
    void aTaskCannotForgeSluicesHeadersOrHaveAnUnprintableId() {
        Task<Order> task = ORDER.task(new Order(1, 1));

        assertThatIllegalArgumentException().isThrownBy(() -> task.header("sluice-attempts", "9"));
        assertThatIllegalArgumentException().isThrownBy(() -> task.id("a\nb"));
        assertThatIllegalArgumentException().isThrownBy(() -> task.id(""));
    }

    private static Order decode(String value) {
        return ORDER.codec().decode("orders", new RecordHeaders(), value.getBytes(UTF_8));
    }
}
