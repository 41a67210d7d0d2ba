package dev.sluice.consumer.internal.engine;

import dev.sluice.consumer.internal.attempt.Attempt;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Where runners that find the engine's lock taken leave their finished attempts. Thousands of them queueing for it
 * would each have to be woken by the one before. So one waits, the others end, and the next holder settles for all.
 */
final class FinishedAttempts {
    private final Queue<Attempt> attempts = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean attended = new AtomicBoolean();

    /** Returns whether the caller must wait for the lock, and then call {@link #arrive}, as no other runner does. */
    boolean leave(Attempt attempt) {
        attempts.add(attempt);
        return !attended.getAndSet(true);
    }

    /** Under the lock, before the attempts are taken out. */
    void arrive() {
        attended.set(false);
    }

    @Nullable
    Attempt poll() {
        return attempts.poll();
    }
}
