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
        long bufferBytes) {}
