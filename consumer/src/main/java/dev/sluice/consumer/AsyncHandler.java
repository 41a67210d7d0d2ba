package dev.sluice.consumer;

import java.util.concurrent.CompletionStage;

/** A {@link Handler} whose task keeps its slot, but no thread, until the stage completes. */
@FunctionalInterface
public interface AsyncHandler<T> {
    /**
     * The stage's value is the task's result. If the attempt is cancelled, stop the work in {@link TaskContext#onCancel}
     * and complete the stage: the task keeps its slot and its key until then, for at most 30 seconds, or 2.5
     * if its partition is being given up. After that the stage is cancelled.
     */
    CompletionStage<?> handle(T payload, TaskContext task) throws Exception;
}
