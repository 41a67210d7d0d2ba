package dev.sluice.consumer.internal.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.common.internal.wire.Envelope;
import dev.sluice.common.internal.wire.FailedAttempt;
import dev.sluice.common.internal.wire.TaskHeaders;
import dev.sluice.consumer.internal.schedule.Gate;
import dev.sluice.consumer.internal.schedule.Job;
import dev.sluice.consumer.internal.schedule.Log;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** A record in memory, across its attempts on this worker. */
public final class Delivery extends Job {
    final ConsumerRecord<byte[], byte[]> record;
    final Route route;
    /** The record's type, or else its handler's. */
    final @Nullable String type;

    // Which headers need a closer look. Set before the job is handed to the core.
    boolean newerFormat;
    boolean hasDeadline;
    boolean tracked;

    /** Failures since it was read. Owned by whichever thread ends the current attempt. */
    List<FailedAttempt> history = List.of();

    // Set under the engine's lock before an attempt starts, or when its sprint stops.
    @Nullable
    Attempt attempt;

    @Nullable
    Breaker breaker;

    Delivery(
            Log log,
            ConsumerRecord<byte[], byte[]> record,
            Route route,
            @Nullable String type,
            boolean ordered,
            int bytes) {
        super(log, record.offset(), hashKey(record.key()), ordered, bytes, record.timestamp());
        this.record = record;
        this.route = route;
        this.type = type;
    }

    /** Checkpoints store it, so it never changes. */
    public static int hashId(String id) {
        return (int) (hashKey(id.getBytes(UTF_8)) >>> 32);
    }

    public ConsumerRecord<byte[], byte[]> record() {
        return record;
    }

    @Override
    protected @Nullable Gate gate() {
        return route.gates().gateOf(this);
    }

    @Override
    protected boolean isPlain() {
        return !tracked && !route.gates().appliesTo(this);
    }

    @Override
    protected int idHash() {
        return hashId(id());
    }

    boolean isCancelled() {
        return route.orders().cancels(record, log() == Log.READY);
    }

    String id() {
        return Envelope.idOf(record);
    }

    Envelope envelope() {
        return log() == Log.QUEUE ? Envelope.ofNew(record) : Envelope.ofForwarded(record);
    }

    /** When its publisher sent it, which for a delayed task is before it entered the queue. */
    Instant sent() {
        Instant sent = TaskHeaders.instant(record.headers(), TaskHeaders.SENT);
        return sent != null ? sent : envelope().published();
    }

    /** After this, no attempt starts. */
    @Nullable
    Instant deadline() {
        Instant own = hasDeadline ? TaskHeaders.instant(record.headers(), TaskHeaders.EXPIRES) : null;
        Duration ofType = route.policy().expires();
        if (own != null || ofType == null) {
            return own;
        }
        Envelope envelope = envelope();
        // A record with no timestamp has no known age.
        return envelope.redrives() > 0 || envelope.published().equals(Instant.EPOCH)
                ? null
                : envelope.published().plus(ofType);
    }

    int redrives() {
        return forwardedCount(TaskHeaders.REDRIVES);
    }

    /** Attempts used before the record was written. */
    int earlierAttempts() {
        return forwardedCount(TaskHeaders.ATTEMPTS);
    }

    /** A record in the queue itself is a new task, whatever its headers say. */
    private int forwardedCount(String header) {
        return log() == Log.QUEUE ? 0 : TaskHeaders.count(record.headers(), header);
    }
}
