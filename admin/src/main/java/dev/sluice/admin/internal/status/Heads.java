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
public final class Heads {
    private static final Duration PATIENCE = Duration.ofSeconds(10);
    private static final Duration POLL = Duration.ofMillis(20);
    private static final int MAX_KEY = 200;
    /** Each costs the heap a batch, and a fetch brings only one large batch however many partitions it names. */
    private static final int PARTITIONS_AT_ONCE = 32;

    private static final Map<String, Object> ONE_AT_A_TIME =
            Map.of("max.poll.records", 1, "max.partition.fetch.bytes", 32 << 10, "fetch.max.wait.ms", 10);
    private static final Logger LOG = LoggerFactory.getLogger(Heads.class);

    public record Spot(TopicPartition partition, long offset) {}

    /** A record without its payload, of which one for each partition might not fit the heap. */
    public record Head(
            long millis,
            String id,
            @Nullable String type,
            @Nullable String key) {

        private static Head of(ConsumerRecord<byte[], byte[]> record) {
            return new Head(
                    record.timestamp(),
                    Envelope.idOf(record),
                    TaskHeaders.text(record.headers(), TaskHeaders.TYPE),
                    record.key() == null ? null : Text.cap(Payloads.readable(record.key()), MAX_KEY));
        }
    }

    private Heads() {}

    /** Leaves out spots with no such record, and those that cannot be read: the counts are useful without them. */
    public static Map<Spot, Head> read(Clients clients, Collection<Spot> spots) {
        Map<Spot, Head> heads = new HashMap<>();
        if (spots.isEmpty()) {
            return heads;
        }
        try (Consumer<byte[], byte[]> consumer = clients.consumer("status", Map.of(), ONE_AT_A_TIME)) {
            Set<Spot> left = new LinkedHashSet<>(spots);
            while (!left.isEmpty()) {
                Map<TopicPartition, Spot> round = new HashMap<>();
                left.removeIf(
                        spot -> round.size() < PARTITIONS_AT_ONCE && round.putIfAbsent(spot.partition(), spot) == null);
                try {
                    readOneOfEach(consumer, round, heads);
                } catch (TopicAuthorizationException e) {
                    left.addAll(round.values());
                    if (!left.removeIf(spot ->
                            e.unauthorizedTopics().contains(spot.partition().topic()))) {
                        throw e;
                    }
                }
            }
        } catch (KafkaException e) {
            LOG.debug("cannot read the oldest tasks", e);
        }
        return heads;
    }

    private static void readOneOfEach(
            Consumer<byte[], byte[]> consumer, Map<TopicPartition, Spot> waiting, Map<Spot, Head> heads) {
        consumer.assign(Set.copyOf(waiting.keySet()));
        consumer.resume(waiting.keySet());
        waiting.forEach((partition, spot) -> consumer.seek(partition, spot.offset()));
        Map<TopicPartition, Long> ends = consumer.endOffsets(waiting.keySet(), PATIENCE);
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!waiting.isEmpty() && System.nanoTime() - deadline < 0) {
            var records = consumer.poll(POLL);
            for (TopicPartition partition : records.partitions()) {
                Spot spot = waiting.remove(partition);
                if (spot != null) {
                    heads.put(spot, Head.of(records.records(partition).get(0)));
                }
            }
            consumer.pause(records.partitions());
            waiting.keySet().removeIf(p -> consumer.position(p) >= ends.getOrDefault(p, 0L));
        }
    }
}
