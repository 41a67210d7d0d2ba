package dev.sluice.consumer;

import dev.sluice.common.DeadReason;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How an attempt ended. The last three parts are null unless it failed.
 *
 * @param reason what the task is dead of, if this was its last attempt
 * @param error as a dead letter would give it
 * @param cause what was thrown, if anything was
 */
public record AttemptEnd(
        TaskContext task,
        Outcome outcome,
        @Nullable DeadReason reason,
        @Nullable String error,
        @Nullable Throwable cause) {

    /** What becomes of the task. */
    public enum Outcome {
        SUCCEEDED,
        /** It failed, and runs again. */
        RETRIED,
        POSTPONED,
        /** The attempt was called off, and the task runs again at no cost. */
        INTERRUPTED,
        /** Someone cancelled the task by its id. */
        CANCELLED,
        DEAD;

        /** The spelling in metrics and traces. */
        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
