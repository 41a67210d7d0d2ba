package dev.sluice.consumer.run;

import dev.sluice.common.wire.Control;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The pauses and cancellations in force for one fleet. One thread changes them, and any may ask. */
public final class Orders {
    private final Map<String, Instant> cancelled = new ConcurrentHashMap<>();
    private final Set<String> pausedTypes = ConcurrentHashMap.newKeySet();
    // Read for every task, so plain answers are kept beside the collections.
    private volatile boolean anyCancelled;
    private volatile boolean anyTypePaused;
    private volatile boolean queuePaused;

    public void apply(Control order) {
        if (order instanceof Control.Cancel cancel) {
            Instant at = cancel.at();
            boolean stands = at != null && at.plus(Control.CANCEL_LIFETIME).isAfter(Instant.now());
            cancelled.compute(cancel.id(), (id, earlier) -> stands ? at : null);
            anyCancelled = !cancelled.isEmpty();
        } else if (order instanceof Control.Pause pause) {
            if (pause.type() == null) {
                queuePaused = pause.paused();
            } else if (pause.paused()) {
                pausedTypes.add(pause.type());
            } else {
                pausedTypes.remove(pause.type());
            }
            anyTypePaused = !pausedTypes.isEmpty();
        }
    }

    public boolean isQueuePaused() {
        return queuePaused;
    }

    public int pausedTypes() {
        return pausedTypes.size();
    }

    public Set<String> cancelledIds() {
        return Set.copyOf(cancelled.keySet());
    }

    boolean isPaused(@Nullable String type) {
        return anyTypePaused && type != null && pausedTypes.contains(type);
    }

    boolean cancels(Delivery task) {
        Instant at = anyCancelled ? cancelled.get(task.id()) : null;
        return at != null && task.sent().toEpochMilli() <= at.toEpochMilli();
    }
}
