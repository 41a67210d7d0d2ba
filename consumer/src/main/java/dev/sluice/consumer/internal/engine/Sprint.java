package dev.sluice.consumer.internal.engine;

import dev.sluice.consumer.internal.schedule.Job;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A runner's leave to go from one quick task of a lane to the next without the engine's lock. The core goes on seeing
 * the first as running. Whoever is about to change the core stops the sprint, and tells the core how far it got.
 *
 * <p>The runner reads the lane with no lock. What it read counts only if it then moves {@link #running} on, which
 * proves that nobody had stopped the sprint, and so that the lane had not changed.
 */
final class Sprint {
    /** The reader hears of freed room only between sprints. */
    private static final int LONGEST = 512;

    final Attempt first;
    private final long untilNanos;

    /** Null once stopped. */
    private final AtomicReference<@Nullable Attempt> running;

    // Owned by the runner.
    private int left = LONGEST;

    Sprint(Attempt first, long untilNanos) {
        this.first = first;
        this.untilNanos = untilNanos;
        this.running = new AtomicReference<>(first);
    }

    /** The attempt that follows one which has just ended, or null if the runner must go back to the engine. */
    @Nullable
    Attempt after(Attempt last) {
        long nanos = last.endedAt;
        Job follower = last.delivery.follower();
        if (follower == null || last.outcome != Outcome.FINISHED || nanos >= untilNanos || --left == 0) {
            return null;
        }
        Attempt next = new Attempt((Delivery) follower, nanos, this);
        return running.compareAndSet(last, next) ? next : null;
    }

    /** Called once, under the engine's lock. Returns the last attempt that it started. */
    Attempt stop() {
        return Objects.requireNonNull(running.getAndSet(null));
    }
}
