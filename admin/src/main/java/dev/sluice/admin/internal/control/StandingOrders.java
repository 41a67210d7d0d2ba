package dev.sluice.admin.internal.control;

import dev.sluice.admin.internal.log.LogReader;
import dev.sluice.admin.internal.log.LogReader.Span;
import dev.sluice.admin.internal.log.LogReader.Wanted;
import dev.sluice.common.Fleet;
import dev.sluice.common.Pauses;
import dev.sluice.common.internal.client.Clients;
import dev.sluice.common.internal.wire.Control;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** One fleet's pauses and cancellations, as of the last {@link #catchUp}. Thread-safe. */
final class StandingOrders implements AutoCloseable {
    /** After this long, compaction may have removed a withdrawal that was never read here. */
    private static final Duration STALE = Duration.ofHours(1);

    private final Clients clients;

    private final TopicPartition partition;
    private final Map<String, Instant> cancelled = new HashMap<>();
    private Pauses pauses = Pauses.NONE;
    private Uuid topicId = Uuid.ZERO_UUID;
    private long position;
    private long readAt;
    private @Nullable LogReader log;

    StandingOrders(Clients clients, Fleet fleet) {
        this.clients = clients;

        this.partition = new TopicPartition(fleet.stateTopic(), Control.ORDERS_PARTITION);
    }

    /** Reads every order below this offset. */
    synchronized StandingOrders catchUp(TopicDescription stateTopic, long end) {
        if (!stateTopic.topicId().equals(topicId) || System.nanoTime() - readAt > STALE.toNanos()) {
            close();
            topicId = stateTopic.topicId();
        }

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
        return pauses;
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
        pauses = Pauses.NONE;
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
            pauses = pauses.with(pause.type(), pause.paused());
        }
    }
}
