package dev.sluice.consumer.run;

/** A worker's time: nanoseconds since it started, which never jump, and their relation to the wall clock. */
public final class Clock {
    static final long NANOS_PER_MILLI = 1_000_000;

    private final long origin = System.nanoTime();

    public long nanos() {
        return System.nanoTime() - origin;
    }

    /** The core's {@code now}. */
    public long millis() {
        return nanos() / NANOS_PER_MILLI;
    }

    /** The wall clock less {@link #millis}. */
    public long wallOffset() {
        return System.currentTimeMillis() - millis();
    }

    long wallMillis(long nanos) {
        return nanos / NANOS_PER_MILLI + wallOffset();
    }
}
