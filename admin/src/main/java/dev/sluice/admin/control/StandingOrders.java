package dev.sluice.admin.control;

import dev.sluice.admin.Pauses;
import dev.sluice.admin.log.LogReader;
import dev.sluice.admin.log.LogReader.Span;
import dev.sluice.admin.log.LogReader.Wanted;
import dev.sluice.common.Fleet;
import dev.sluice.common.client.Clients;
import dev.sluice.common.topics.Topics;
import dev.sluice.common.wire.Control;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** One fleet's pauses and cancellations, as of the last {@link #catchUp}. Thread-safe. */
final class StandingOrders implements AutoCloseable {
    /** After this long, compaction may have removed a withdrawal that was never read here. */
    private static final Duration STALE = Duration.ofHours(1);

    private final Clients clients;
    private final Topics topics;
    private final TopicPartition partition;
    private final Map<String, Instant> cancelled = new HashMap<>();
    private final Set<String> pausedTypes = new HashSet<>();
    private boolean queuePaused;
    private Uuid topicId = Uuid.ZERO_UUID;
    private long position;
    private long readAt;
    private @Nullable LogReader log;

    StandingOrders(Clients clients, Topics topics, Fleet fleet) {
        this.clients = clients;
        this.topics = topics;
        this.partition = new TopicPartition(fleet.stateTopic(), Control.ORDERS_PARTITION);
    }

    /** Reads every order that was written before this call. */
    synchronized StandingOrders catchUp(TopicDescription stateTopic) {
        if (!stateTopic.topicId().equals(topicId) || System.nanoTime() - readAt > STALE.toNanos()) {
            close();
            topicId = stateTopic.topicId();
        }
        long end = topics.endOffsets(List.of(partition)).getOrDefault(partition, 0L);
        if (end > position) {
            if (log == null) {
                log = new LogReader(clients, partition.topic(), LogReader.SMALL_RECORDS);
            }
            log.start(List.of(new Span(partition.partition(), position, end)), Wanted.ALL);
            log.forEach(record -> Control.parse(record.key(), record.value()).ifPresent(this::apply));
            position = end;
        }
        readAt = System.nanoTime();
        return this;
    }

    synchronized Pauses pauses() {
        return new Pauses(queuePaused, List.copyOf(pausedTypes));
    }

    synchronized @Nullable Instant cancelledAt(String id) {
        return cancelled.get(id);
    }

    synchronized int countCancellations() {
        return cancelled.size();
    }

    synchronized Map<String, Instant> cancellations() {
        return new HashMap<>(cancelled);
    }

    /** Forgets what was read. */
    @Override
    public synchronized void close() {
        cancelled.clear();
        pausedTypes.clear();
        queuePaused = false;
        position = 0;
        if (log != null) {
            log.close();
            log = null;
        }
    }

    private void apply(Control order) {
        if (order instanceof Control.Cancel cancel) {
            cancelled.compute(cancel.id(), (id, earlier) -> cancel.at());
        } else if (order instanceof Control.Pause pause) {
            if (pause.type() == null) {
                queuePaused = pause.paused();
            } else if (pause.paused()) {
                pausedTypes.add(pause.type());
            } else {
                pausedTypes.remove(pause.type());
            }
        }
    }
}
