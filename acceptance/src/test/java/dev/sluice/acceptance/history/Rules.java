package dev.sluice.acceptance.history;

import java.time.Duration;

/**
 * The settings that a history is judged by.
 *
 * @param commitWindow how long before a fault an attempt can have ended and not be committed; {@link Event.Committed}
 *     narrows it
 * @param startLag how long after a thaw a start may be logged that was decided before the freeze
 * @param retriesMove whether unordered retries go through the delay topic under the same task number, where a fault on
 *     any worker can copy them
 */
public record Rules(
        int maxAttempts,
        Duration commitWindow,
        Duration startLag,
        boolean retriesMove,
        long bufferTasks,
        long bufferBytes,
        Promptness promptness) {

    /**
     * How long a key's next task may wait while every worker has a free slot, and no fault is recent. Judge by it only
     * where nothing else holds tasks back, such as a pause, a limit or a full buffer.
     *
     * @param slots of each worker
     * @param recovery how long after a fault its tasks may still be waiting
     */
    public record Promptness(Duration longestWait, int slots, Duration recovery) {
        public static final Promptness ANY = new Promptness(Duration.ofDays(365), 0, Duration.ZERO);
    }

    public Rules(
            int maxAttempts,
            Duration commitWindow,
            Duration startLag,
            boolean retriesMove,
            long bufferTasks,
            long bufferBytes) {
        this(maxAttempts, commitWindow, startLag, retriesMove, bufferTasks, bufferBytes, Promptness.ANY);
    }
}
