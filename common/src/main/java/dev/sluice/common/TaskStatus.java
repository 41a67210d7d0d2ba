package dev.sluice.common;

import java.time.Instant;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * One report on a tracked task.
 *
 * @param sent when the task was published, which tells it from an earlier one with the same id
 * @param attempt the attempt that is running or has ended, or 0 before the first
 * @param progress from 0 to 1, once the handler has reported any
 * @param message the handler's words on its progress, the last error, or why a result was not kept
 * @param reason why it is dead
 * @param result what the handler returned, as JSON
 */
public record TaskStatus(
        String id,
        TaskState state,
        Instant sent,
        int redrives,
        int attempt,
        Instant at,
        @Nullable Double progress,
        @Nullable String message,
        @Nullable DeadReason reason,
        @Nullable String result) {

    /** The largest result that is kept, as UTF-8 JSON. */
    public static final int MAX_RESULT_BYTES = 512 << 10;

    private static final Comparator<TaskStatus> BY_LIFE =
            Comparator.comparing(TaskStatus::sent).thenComparingInt(TaskStatus::redrives);

    /** The report on a task that has just been published or redriven. */
    public static TaskStatus queued(String id, Instant sent, int redrives) {
        Instant at = redrives == 0 ? sent : Instant.now();
        return new TaskStatus(id, TaskState.QUEUED, sent, redrives, 0, at, null, null, null, null);
    }

    /**
     * Whether this report replaces one that was written before it. A worker that has lost the task can still write, so
     * the first final state stands, and so does a later attempt.
     */
    public boolean supersedes(TaskStatus earlier) {
        int life = BY_LIFE.compare(this, earlier);
        if (life != 0) {
            return life > 0;
        }
        return !earlier.state.isFinal() && (state.isFinal() || attempt >= earlier.attempt);
    }
}
