package dev.sluice.consumer.internal.control;

import dev.sluice.common.Pauses;
import dev.sluice.common.internal.wire.Control;
import dev.sluice.common.internal.wire.Envelope;
import dev.sluice.common.internal.wire.TaskHeaders;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** The pauses and cancellations in force for one fleet. One thread changes them, and any may ask. */
public final class Controls {
    private final Map<String, Instant> cancelled = new ConcurrentHashMap<>();
    // Read for every task, so a plain answer is kept beside the map.
    private volatile boolean anyCancelled;
    private volatile Pauses pauses = Pauses.NONE;

    public void apply(Control order) {
        if (order instanceof Control.Cancel cancel) {
            Instant at = cancel.at();
            boolean stands = at != null && at.plus(Control.CANCEL_LIFETIME).isAfter(Instant.now());
            cancelled.compute(cancel.id(), (id, earlier) -> stands ? at : null);
            anyCancelled = !cancelled.isEmpty();
        } else if (order instanceof Control.Pause pause) {
            pauses = pauses.with(pause.type(), pause.paused());
        }
    }

    public boolean isQueuePaused() {
        return pauses.queue();
    }

    public int pausedTypes() {
        return pauses.types().size();
    }

    public Set<String> cancelledIds() {
        return Set.copyOf(cancelled.keySet());
    }

    public boolean isPaused(@Nullable String type) {
        return pauses.names(type);
    }

    public boolean cancels(ConsumerRecord<?, ?> record, boolean forwarded) {
        Instant at = anyCancelled ? cancelled.get(Envelope.idOf(record)) : null;
        if (at == null) {
            return false;
        }
        Instant sent = TaskHeaders.instant(record.headers(), TaskHeaders.SENT);
        Envelope envelope = forwarded ? Envelope.ofForwarded(record) : Envelope.ofNew(record);
        return (sent != null ? sent : envelope.published()).toEpochMilli() <= at.toEpochMilli();
    }
}
