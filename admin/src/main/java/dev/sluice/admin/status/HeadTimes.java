package dev.sluice.admin.status;

import dev.sluice.common.client.Clients;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks up when the first record at or after an offset was written. */
final class HeadTimes {
    private static final Duration PATIENCE = Duration.ofSeconds(10);
    private static final Duration POLL = Duration.ofMillis(20);
    private static final Map<String, Object> ONE_AT_A_TIME =
            Map.of("max.poll.records", 1, "max.partition.fetch.bytes", 32 << 10, "fetch.max.wait.ms", 10);
    private static final Logger LOG = LoggerFactory.getLogger(HeadTimes.class);

    private HeadTimes() {}

    /** Leaves out partitions with no such record, and those that cannot be read: the counts are useful without it. */
    static Map<TopicPartition, Long> read(Clients clients, Map<TopicPartition, Long> offsets) {
        Map<TopicPartition, Long> times = new HashMap<>();
        if (offsets.isEmpty()) {
            return times;
        }
        try (Consumer<byte[], byte[]> consumer = clients.consumer("status", Map.of(), ONE_AT_A_TIME)) {
            consumer.assign(offsets.keySet());
            offsets.forEach(consumer::seek);
            Map<TopicPartition, Long> ends = consumer.endOffsets(offsets.keySet(), PATIENCE);
            Set<TopicPartition> waiting = new HashSet<>(offsets.keySet());
            long deadline = System.nanoTime() + PATIENCE.toNanos();
            while (!waiting.isEmpty() && System.nanoTime() - deadline < 0) {
                var records = consumer.poll(POLL);
                for (TopicPartition partition : records.partitions()) {
                    records.records(partition).forEach(record -> times.putIfAbsent(partition, record.timestamp()));
                }
                consumer.pause(times.keySet());
                waiting.removeIf(p -> times.containsKey(p) || consumer.position(p) >= ends.getOrDefault(p, 0L));
            }
        } catch (KafkaException e) {
            LOG.debug("cannot read the oldest ready tasks", e);
        }
        return times;
    }
}
