package dev.sluice.consumer;

import java.util.concurrent.CompletionStage;

/** A {@link Handler} whose task keeps its slot, but no thread, until the stage completes. */
@FunctionalInterface
public interface AsyncHandler<T> {
    /** The stage's value is the task's result. If the attempt is cancelled, so is the stage, and the attempt ends. */
    CompletionStage<?> handle(T payload, TaskContext task) throws Exception;
}
