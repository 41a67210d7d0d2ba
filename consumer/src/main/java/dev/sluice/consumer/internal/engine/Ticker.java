package dev.sluice.consumer.internal.engine;

import dev.sluice.consumer.internal.threads.Clock;
import dev.sluice.consumer.internal.threads.Service;
import dev.sluice.consumer.internal.threads.Supervisor;

/** Gives the core its ticks, and cancels attempts that run past their timeout. */
final class Ticker extends Service {

    private final Engine engine;
    private final Clock clock;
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
        long next = engine.tick();
        engine.canceller().cancelOverdue();
        wakesAt = next;
        rest(next - clock.millis());
    }
}
