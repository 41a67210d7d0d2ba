package dev.sluice.admin;

import dev.sluice.common.TaskStatus;
import org.jspecify.annotations.Nullable;

/**
 * What came of cancelling a task.
 *
 * @param ordered whether the cancellation was written; it is not for a tracked task that had already ended
 * @param status the task's status now, or null if no tracked task has the id
 */
public record Cancellation(boolean ordered, @Nullable TaskStatus status) {}
