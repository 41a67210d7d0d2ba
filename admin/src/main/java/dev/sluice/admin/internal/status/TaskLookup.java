package dev.sluice.admin.internal.status;

import dev.sluice.common.internal.client.Clients;
import dev.sluice.common.internal.text.Payloads;
import dev.sluice.common.internal.text.Text;
import dev.sluice.common.internal.wire.Envelope;
import dev.sluice.common.internal.wire.TaskHeaders;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks up the first record at or after an offset. */
public final class TaskLookup {
    private static final Duration PATIENCE = Duration.ofSeconds(10);
    private static final Duration POLL = Duration.ofMillis(20);
    private static final int MAX_KEY = 200;
    /** Each costs the heap a batch, and a fetch brings only one large batch however many partitions it names. */
    private static final int PARTITIONS_AT_ONCE = 32;

    private static final Map<String, Object> ONE_AT_A_TIME =
            Map.of("max.poll.records", 1, "max.partition.fetch.bytes", 32 << 10, "fetch.max.wait.ms", 10);
    private static final Logger LOG = LoggerFactory.getLogger(TaskLookup.class);

    public record Location(TopicPartition partition, long offset) {}

    /** A record without its payload, of which one for each partition might not fit the heap. */
    public record TaskSummary(
            long millis,
            String id,
            @Nullable String type,
            @Nullable String key) {

        private static TaskSummary of(ConsumerRecord<byte[], byte[]> record) {
            return new TaskSummary(
                    record.timestamp(),
                    Envelope.idOf(record),
                    TaskHeaders.text(record.headers(), TaskHeaders.TYPE),
                    record.key() == null ? null : Text.cap(Payloads.readable(record.key()), MAX_KEY));
        }
    }

    private TaskLookup() {}

    /** Leaves out locations with no such record, and those that cannot be read: the counts are useful without them. */
    public static Map<Location, TaskSummary> read(Clients clients, Collection<Location> locations) {
        Map<Location, TaskSummary> tasks = new HashMap<>();
        if (locations.isEmpty()) {
            return tasks;
        }
        try (Consumer<byte[], byte[]> consumer = clients.consumer("status", Map.of(), ONE_AT_A_TIME)) {
            Set<Location> left = new LinkedHashSet<>(locations);
            while (!left.isEmpty()) {
                Map<TopicPartition, Location> round = new HashMap<>();
                left.removeIf(location ->
                        round.size() < PARTITIONS_AT_ONCE && round.putIfAbsent(location.partition(), location) == null);
                try {
                    readOneOfEach(consumer, round, tasks);
                } catch (TopicAuthorizationException e) {
                    left.addAll(round.values());
                    if (!left.removeIf(location ->
                            e.unauthorizedTopics().contains(location.partition().topic()))) {
                        throw e;
                    }
                }
            }
        } catch (KafkaException e) {
            LOG.debug("cannot read the oldest tasks", e);
        }
        return tasks;
    }

    private static void readOneOfEach(
            Consumer<byte[], byte[]> consumer,
            Map<TopicPartition, Location> waiting,
            Map<Location, TaskSummary> tasks) {
        consumer.assign(Set.copyOf(waiting.keySet()));
        consumer.resume(waiting.keySet());
        waiting.forEach((partition, location) -> consumer.seek(partition, location.offset()));
        Map<TopicPartition, Long> ends = consumer.endOffsets(waiting.keySet(), PATIENCE);
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!waiting.isEmpty() && System.nanoTime() - deadline < 0) {
            var records = consumer.poll(POLL);
            for (TopicPartition partition : records.partitions()) {
                Location location = waiting.remove(partition);
                if (location != null) {
                    tasks.put(
                            location, TaskSummary.of(records.records(partition).get(0)));
                }
            }
            consumer.pause(records.partitions());
            waiting.keySet().removeIf(p -> consumer.position(p) >= ends.getOrDefault(p, 0L));
        }
    }
}
