package dev.sluice.consumer.run;

import dev.sluice.consumer.CancelReason;
import dev.sluice.consumer.core.Scheduler;

/** Gives the core its ticks, and cancels attempts that run past their timeout. */
final class Ticker extends Service {
    private static final long BUSY_MILLIS = 20;
    private static final long IDLE_MILLIS = 100;

    private final Engine engine;
    private final Clock clock;
    private long timeoutsCheckedAt;
    /** When it will next look at the core. {@code Long.MAX_VALUE} while it is finding that out. */
    private volatile long wakesAt = Long.MAX_VALUE;

    Ticker(Engine engine, Clock clock, Supervisor supervisor) {
        super("sluice-timer", supervisor);
        this.engine = engine;
        this.clock = clock;
    }

    void wakeBy(long due) {
        if (due < wakesAt) {
            wake();
        }
    }

    @Override
    protected void step() {
        wakesAt = Long.MAX_VALUE;
        long nextDue = engine.tick();
        long nanos = clock.nanos();
        long now = nanos / Clock.NANOS_PER_MILLI;
        if (now - timeoutsCheckedAt >= BUSY_MILLIS) {
            timeoutsCheckedAt = now;
            engine.attempts(a -> nanos - a.startedAt
                            >= a.delivery.route.policy().timeout().toNanos())
                    .forEach(attempt -> engine.cancel(attempt, CancelReason.TIMEOUT));
        }
        long next = Math.min(nextDue, now + (engine.inspect(Scheduler::isEmpty) ? IDLE_MILLIS : BUSY_MILLIS));
        wakesAt = next;
        rest(next - now);
    }
}
