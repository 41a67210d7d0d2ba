package dev.sluice.common.internal.log;

import dev.sluice.common.Pauses;
import dev.sluice.common.internal.wire.Control;
import dev.sluice.common.internal.wire.Envelope;
import dev.sluice.common.internal.wire.TaskHeaders;
import java.time.Instant;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * The pauses and cancellations in force for one fleet: the fold over its state topic that workers and admins share. One
 * thread at a time applies records, and any may ask.
 */
public final class ControlState {
    private final Map<String, Instant> cancelled = new ConcurrentHashMap<>();

    // Read for every task, so a plain answer is kept beside the map.
    private volatile boolean anyCancelled;
    private volatile Pauses pauses = Pauses.NONE;

    /** Takes in the next record, and returns what it says, or null if it is no control. */
    public @Nullable Control apply(ConsumerRecord<byte[], byte[]> record) {
        Control control = Control.parse(record.key(), record.value()).orElse(null);
        if (control instanceof Control.Cancel cancel) {
            cancelled.compute(cancel.id(), (id, earlier) -> cancel.at());
            anyCancelled = !cancelled.isEmpty();
        } else if (control instanceof Control.Pause pause) {
            pauses = pauses.with(pause.type(), pause.paused());
        }
        return control;
    }

    public Pauses pauses() {
        return pauses;
    }

    /** When each cancellation was given, by id. It is a view, which changes as records are applied. */
    public Map<String, Instant> cancellations() {
        return Collections.unmodifiableMap(cancelled);
    }

    /** Whether a record of the queue, or a {@code forwarded} one of the fleet's own topics, is a cancelled task. */
    public boolean cancels(ConsumerRecord<?, ?> record, boolean forwarded) {
        Instant at = anyCancelled ? cancelled.get(Envelope.idOf(record)) : null;
        if (at == null || at.plus(Control.CANCEL_LIFETIME).isBefore(Instant.now())) {
            return false;
        }
        Instant sent = TaskHeaders.instant(record.headers(), TaskHeaders.SENT);
        Envelope envelope = forwarded ? Envelope.ofForwarded(record) : Envelope.ofNew(record);
        return (sent != null ? sent : envelope.published()).toEpochMilli() <= at.toEpochMilli();
    }
}
