package dev.sluice.consumer.internal.engine;

/**
 * Picks the attempts that go into the timers: all of them up to about 5,000 a second, and beyond that every nth,
 * because recording one costs more than scheduling it. Guarded by the engine's lock.
 */
final class Sampler {
    private static final int PER_MILLI = 5;
    private static final int WINDOW_MILLIS = 20;

    private long every = 1;
    private long untilNext;
    private long seen;
    private long windowStart;

    boolean picks(long now) {
        adapt(now);
        seen++;
        if (--untilNext > 0) {
            return false;
        }
        untilNext = every;
        return true;
    }

    private void adapt(long now) {
        if (now - windowStart >= WINDOW_MILLIS) {
            every = 1 + seen / ((now - windowStart) * PER_MILLI);
            untilNext = Math.min(untilNext, every);
            seen = 0;
            windowStart = now;
        }
    }
}
