package dev.sluice.common.internal.wire;

/**
 * The partitions of a delay topic, each a fixed wait: 0.5 s, 2 s, 8 s and so on to 6 days. A task enters the longest
 * rung that does not overshoot, so each partition is in release order and only its head needs watching. Partition 0
 * takes the last half second. All times are epoch milliseconds.
 */
public final class DelayLadder {
    public static final int RUNGS = 12;

    private static final long SHORTEST_MILLIS = 500;

    private DelayLadder() {}

    /** The partition for a task that has this long to go. */
    public static int rungFor(long remainingMillis) {
        int rung = 0;
        while (rung + 1 < RUNGS && waitOf(rung + 1) <= remainingMillis) {
            rung++;
        }
        return rung;
    }

    /** When a task leaves the rung that it entered at {@code enteredAt}. */
    public static long releaseAt(int rung, long enteredAt, long dueAt) {
        return Math.min(dueAt, enteredAt + waitOf(Math.min(Math.max(rung, 1), RUNGS - 1)));
    }

    private static long waitOf(int rung) {
        return SHORTEST_MILLIS << (2 * (rung - 1));
    }
}
