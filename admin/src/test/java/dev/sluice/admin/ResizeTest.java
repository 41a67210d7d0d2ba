package dev.sluice.admin;

import static dev.sluice.admin.FleetFixture.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.common.Fleet;
import dev.sluice.common.KafkaConnection;
import dev.sluice.common.internal.topics.ResizeHistory;
import dev.sluice.common.internal.wire.KeyHash;
import dev.sluice.common.internal.wire.Resize;
import dev.sluice.testkit.KafkaExtension;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(KafkaExtension.class)
class ResizeTest {
    @AutoClose
    private final FleetFixture on;

    ResizeTest(KafkaConnection kafka) {
        on = new FleetFixture(kafka);
    }

    @Test
    void aCountThatCannotKeepOrderIsRefusedWithSomeThatCan() {
        String queue = on.fleet.queue();
        Map.of(
                        8, "only a whole multiple keeps key order; choose a multiple of 3, such as 6, 9, 12",
                        100, "such as 99, 102, 105",
                        0, "Kafka cannot take partitions away; choose a multiple of 3, such as 6, 9, 12",
                        30_000, "the limit is 10000; choose a multiple of 3, such as 9993, 9996, 9999")
                .forEach((count, reason) -> assertThatThrownBy(() -> on.admin.resize(queue, count))
                        .isInstanceOf(IllegalArgumentException.class)
                        .hasMessageEndingWith(reason));
        assertThatThrownBy(() -> on.admin.resize(queue + "-missing", 6)).isInstanceOf(NotFoundException.class);

        assertThat(on.admin.resize(queue, 3)).isEqualTo(3);
        assertThat(history().resizes()).isEmpty();
    }

    @Test
    void aResizeThatWasCutShortIsFinishedByTheNextForEveryFleet() {
        Fleet other = Fleet.of(on.fleet.queue(), "other");
        on.admin.create(other, 3);
        on.topics.grow(on.fleet.queue(), 6);

        assertThat(on.admin.resize(on.fleet.queue(), 6)).isEqualTo(6);

        assertThat(List.of(on.fleet, other))
                .allSatisfy(fleet -> assertThat(on.topics
                                .describe(fleet.readyTopic())
                                .orElseThrow()
                                .partitions())
                        .hasSize(6));
        assertThat(history().resizes()).extracting(Resize::from).containsExactly(3);
    }

    @Test
    void doctorAcceptsMovedKeysButNotAPublisherThatStaysBehind() {
        publish(3);
        on.admin.resize(on.fleet.queue(), 6);
        publish(6);
        assertThat(findings()).extracting(Finding::level).containsExactly(Finding.Level.OK, Finding.Level.OK);

        List<Long> none = List.of(0L, 0L, 0L);
        on.topics.resizes().write(on.fleet, history().resizes().get(0).closed(none, none));
        assertThat(findings().get(0).message()).contains("partitions were added, from 3 to 6");
    }

    @Test
    void doctorWarnsOfAnUnevenResizeByKafkasTools() {
        on.topics.grow(on.fleet.queue(), 4);
        on.admin.create(on.fleet, 4);

        assertThat(findings().get(1)).satisfies(finding -> {
            assertThat(finding.level()).isEqualTo(Finding.Level.WARN);
            assertThat(finding.message()).contains("from 3 to 4 partitions, which is no whole multiple");
        });
    }

    private ResizeHistory history() {
        return on.topics
                .resizes()
                .read(on.fleet, on.topics.describe(on.fleet.queue()).orElseThrow());
    }

    private void publish(int partitions) {
        on.write(IntStream.range(0, 100)
                .mapToObj(n -> bytes("user-" + n))
                .map(key -> new ProducerRecord<>(
                        on.fleet.queue(), KeyHash.MURMUR2.partitionOf(key, partitions), key, bytes("v")))
                .toList());
    }

    private List<Finding> findings() {
        return on.admin.diagnose(on.fleet).stream()
                .filter(finding -> Set.of("keys", "resize").contains(finding.check()))
                .toList();
    }
}
