package dev.sluice.producer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.common.KafkaConnection;
import dev.sluice.common.TaskType;
import dev.sluice.common.internal.wire.KeyHash;
import dev.sluice.testkit.KafkaExtension;
import java.time.Duration;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(KafkaExtension.class)
class ResizeTest {
    @Test
    void whatIsOnItsWayToTheOldPartitionIsStoredBeforeTheKeyMoves(KafkaConnection kafka) {
        TaskType<byte[]> type = TaskType.bytes("q-" + UUID.randomUUID(), null);
        byte[] key = "ada".getBytes(UTF_8);
        int moved = KeyHash.MURMUR2.partitionOf(key, 16);
        try (var cluster = new Cluster(kafka)) {
            cluster.topics().ensureQueue(type.queue(), 1);
            // It lingers, so Kafka's client alone would still hold a task for the old partition as it sends the next.
            try (var publisher = Publisher.connect(kafka.with("linger.ms", 60_000))) {
                var unused = publisher.publish(type.task(new byte[1]).key("ada"));
                publisher.flush();
                var first = publisher.publish(type.task(new byte[1]).key("ada"));
                cluster.topics().grow(type.queue(), 16);

                assertThat(first)
                        .succeedsWithin(Duration.ofSeconds(30))
                        .extracting(Receipt::partition)
                        .isEqualTo(0);
                var second = publisher.publish(type.task(new byte[1]).key("ada"));
                publisher.flush();
                assertThat(second.join().partition()).isEqualTo(moved).isNotZero();
            }
        }
    }
}
