package dev.sluice.consumer.run;

/**
 * Picks the attempts that go into the timers: all of them up to about 5,000 a second, and beyond that every nth,
 * because recording one costs more than scheduling it. It also knows when the worker is flat out. Guarded by the engine's lock.
 */
final class Sampler {
    private static final int PER_MILLI = 5;
    private static final int WINDOW_MILLIS = 20;

    private static final long QUICK_NANOS = 3_000;
    private static final int FLAT_OUT_PER_MILLI = 100;

    private long every = 1;
    private long ranNanos;
    private boolean flatOut;
    private long untilNext;
    private long seen;
    private long windowStart;

    boolean picks() {
        seen++;
        if (--untilNext > 0) {
            return false;
        }
        untilNext = every;
        return true;
    }

    void ran(long nanos) {
        ranNanos += nanos;
    }

    /** Whether tasks come so fast, and are nearly all so quick, that a second thread would only fight for the lock. */
    boolean isFlatOut() {
        return flatOut;
    }

    void adapt(long now) {
        if (now - windowStart >= WINDOW_MILLIS) {
            every = 1 + seen / ((now - windowStart) * PER_MILLI);
            untilNext = Math.min(untilNext, every);
            flatOut = seen >= (now - windowStart) * FLAT_OUT_PER_MILLI && ranNanos < seen * QUICK_NANOS;
            ranNanos = 0;
            seen = 0;
            windowStart = now;
        }
    }
}
