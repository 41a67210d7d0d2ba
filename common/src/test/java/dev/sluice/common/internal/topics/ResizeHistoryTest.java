package dev.sluice.common.internal.topics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.common.internal.wire.KeyHash;
import dev.sluice.common.internal.wire.Origin;
import dev.sluice.common.internal.wire.Resize;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

class ResizeHistoryTest {
    private static final Uuid TOPIC = Uuid.fromString("AAAAAAAAAAEAAAAAAAAAAg");
    private static final Instant AT = Instant.parse("2026-01-01T00:00:00Z");

    /** These are stored, so they never change. */
    @Test
    void frozenRecordsReadAndAreWrittenAlike() {
        Map.of(
                        "1 AAAAAAAAAAEAAAAAAAAAAg 2026-01-01T00:00:00Z", from(2),
                        "1 AAAAAAAAAAEAAAAAAAAAAg 2026-01-01T00:00:00Z 70 80 0 3",
                                from(2).closed(List.of(70L, 80L), List.of(0L, 3L)))
                .forEach((value, resize) -> {
                    assertThat(parse("resize/2", value)).contains(resize);
                    var record = resize.toRecord("q.state");
                    assertThat(record.partition()).isEqualTo(1);
                    assertThat(new String(record.key(), UTF_8)).isEqualTo("resize/2");
                    assertThat(new String(record.value(), UTF_8)).isEqualTo(value);
                });
    }

    @Test
    void damagedRecordsAndLaterVersionsAreIgnored() {
        String good = TOPIC + " " + AT;
        assertThat(List.of(
                        "",
                        "1",
                        "2 " + good,
                        "1 x " + AT,
                        "1 " + TOPIC + " noon",
                        "1 " + good + " 7",
                        "1 " + good + " 7 x"))
                .allSatisfy(value -> assertThat(parse("resize/1", value)).isEmpty());
        assertThat(parse("resize/0", "1 " + good)).isEmpty();
    }

    @Test
    void aResizeOfAnEarlierTopicOrOneThatNeverHappenedDoesNotCount() {
        var history = new ResizeHistory(TOPIC, 4, List.of(from(4), Resize.open(new Uuid(7, 7), 1, AT), from(2)));
        assertThat(history.resizes()).containsExactly(from(2));
    }

    @Test
    void aNewPartitionsKeysAllComeFromItsParentsWhateverTheCounts() {
        for (int first = 1; first < 9; first++) {
            for (int second = first + 1; second < 13; second++) {
                for (int now = second + 1; now < 25; now++) {
                    var history = new ResizeHistory(TOPIC, now, List.of(from(first), from(second)));
                    for (Resize resize : history.resizes()) {
                        for (int hash = 0; hash < now * resize.from(); hash++) {
                            if (hash % now >= resize.from()) {
                                assertThat(history.parentsOf(hash % now, resize))
                                        .contains(hash % resize.from());
                            }
                        }
                    }
                }
            }
        }
        assertThat(new ResizeHistory(TOPIC, 12, List.of(from(4))).parentsOf(9, from(4)))
                .containsExactly(1);
    }

    @Test
    void aTaskFollowsItsKeyOnlyIfAHashPutItThereBeforeTheResize() {
        Resize resize = from(16).closed(Collections.nCopies(16, 10L), Collections.nCopies(16, 0L));
        var history = new ResizeHistory(TOPIC, 1_024, List.of(resize));
        byte[] key = "ada".getBytes(UTF_8);
        for (KeyHash hash : KeyHash.values()) {
            int before = hash.partitionOf(key, 16);
            assertThat(history.homeOf(key, new Origin("q", before, 9)))
                    .isEqualTo(hash.partitionOf(key, 1_024))
                    .isNotEqualTo(before);
            assertThat(history.homeOf(key, new Origin("q", before, 10))).isEqualTo(before);
        }
    }

    private static Resize from(int partitions) {
        return Resize.open(TOPIC, partitions, AT);
    }

    private static Optional<Resize> parse(String key, String value) {
        return Resize.parse(new ConsumerRecord<>("q.state", 1, 0, key.getBytes(UTF_8), value.getBytes(UTF_8)));
    }
}
