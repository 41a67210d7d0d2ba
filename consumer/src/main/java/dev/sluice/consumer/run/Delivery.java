package dev.sluice.consumer.run;

import dev.sluice.common.wire.Envelope;
import dev.sluice.common.wire.FailedAttempt;
import dev.sluice.common.wire.TaskHeaders;
import dev.sluice.consumer.core.Job;
import dev.sluice.consumer.core.Log;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** A record in memory, across its attempts on this worker. */
public final class Delivery extends Job {
    final ConsumerRecord<byte[], byte[]> record;
    final Route route;
    final boolean knownFormat;

    /** Failures since it was read. Owned by whichever thread ends the current attempt. */
    List<FailedAttempt> history = List.of();

    /** Guarded by the engine's lock. */
    @Nullable
    Attempt attempt;

    Delivery(
            Log log,
            ConsumerRecord<byte[], byte[]> record,
            Route route,
            boolean ordered,
            int bytes,
            boolean knownFormat) {
        super(log, record.offset(), hashKey(record.key()), ordered, bytes, record.timestamp());
        this.record = record;
        this.route = route;
        this.knownFormat = knownFormat;
    }

    public ConsumerRecord<byte[], byte[]> record() {
        return record;
    }

    Envelope envelope() {
        return log() == Log.QUEUE ? Envelope.ofNew(record) : Envelope.ofForwarded(record);
    }

    /** Attempts used before the record was written. */
    int earlierAttempts() {
        return log() == Log.QUEUE ? 0 : TaskHeaders.count(record.headers(), TaskHeaders.ATTEMPTS);
    }
}
