package dev.sluice.consumer.internal.engine;

/**
 * Finds out whether tasks are quick: so many and so short that scheduling is much of their cost. Guarded by the
 * engine's lock.
 */
final class Pace {
    private static final int WINDOW_MILLIS = 10;
    private static final int LEAST_PER_MILLI = 20;

    /** The mean that counts as quick. It may double before tasks no longer do. */
    private static final long QUICK_NANOS = 5_000;

    private boolean quick;
    private long ended;
    private long ranNanos;
    private long windowStart;

    void ran(int attempts, long nanos) {
        ended += attempts;
        ranNanos += nanos;
    }

    boolean isQuick() {
        return quick;
    }

    void adapt(long now) {
        if (now - windowStart >= WINDOW_MILLIS) {
            quick = ended >= (now - windowStart) * LEAST_PER_MILLI && ranNanos < ended * QUICK_NANOS * (quick ? 2 : 1);
            ended = 0;
            ranNanos = 0;
            windowStart = now;
        }
    }
}
