package dev.sluice.common.internal.wire;

/**
 * The partitions of a delay topic, called rungs, each a fixed wait: 0.5 s, 2 s, 8 s and so on to 6 days. A task enters
 * the longest rung that does not overshoot, so no task in a rung is due before the wait of its first one is over.
 * Partition 0 takes the last half second. All times are epoch milliseconds.
 */
public final class DelayLadder {
    public static final int RUNGS = 12;

    private static final long SHORTEST_MILLIS = 500;
    private static final long LEAST_LEAD_MILLIS = 4_000;
    private static final long STAY_MILLIS = 12_000;

    private DelayLadder() {}

    /** The partition for a task that has this long to go. */
    public static int rungFor(long remainingMillis) {
        int rung = 0;
        while (rung + 1 < RUNGS && waitOf(rung + 1) <= remainingMillis) {
            rung++;
        }
        return rung;
    }

    /** When the wait of a task that entered the rung at {@code enteredAt} is over. */
    public static long releaseAt(int rung, long enteredAt, long dueAt) {
        return Math.min(dueAt, enteredAt + waitOf(rung));
    }

    /** How long before its wait is over a task may be read. It allows for records that reach the rung out of order. */
    public static long leadOf(int rung) {
        return Math.max(LEAST_LEAD_MILLIS, waitOf(rung) / 16);
    }

    /** Whether the rung's wait is so short that its tasks are read as they arrive. */
    public static boolean isReadAtOnce(int rung) {
        return waitOf(rung) <= leadOf(rung);
    }

    /**
     * Whether a task is due so soon after it is read that it goes home from this rung, and enters no other. This is
     * part of the stored format: a {@link RungProgress} means nothing without it.
     */
    public static boolean isLastRung(int rung, long enteredAt, long dueAt) {
        return dueAt - (waitOf(rung) - leadOf(rung) + STAY_MILLIS) <= enteredAt;
    }

    private static long waitOf(int rung) {
        return SHORTEST_MILLIS << (2 * (Math.min(Math.max(rung, 1), RUNGS - 1) - 1));
    }
}
