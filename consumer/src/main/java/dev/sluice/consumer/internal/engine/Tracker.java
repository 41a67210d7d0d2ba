package dev.sluice.consumer.internal.engine;

import dev.sluice.common.DeadReason;
import dev.sluice.common.TaskState;
import dev.sluice.common.TaskStatus;
import dev.sluice.consumer.internal.attempt.Result;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Reports on one attempt of a tracked task. A final state is acknowledged before the task counts as finished. The
 * others are sent and forgotten. The monitor keeps a late progress report from following the attempt's end.
 */
final class Tracker {
    /** An attempt that ends sooner is reported once, not twice. */
    private static final Duration RUNNING_AFTER = Duration.ofMillis(20);

    private static final Duration PROGRESS_EVERY = Duration.ofMillis(200);

    private final Delivery task;
    private final int attempt;
    private @Nullable Double progress;
    private @Nullable String note;
    private boolean reportScheduled;
    private boolean ended;

    Tracker(Delivery task, int attempt) {
        this.task = task;
        this.attempt = attempt;
    }

    synchronized void started() {
        reportAfter(RUNNING_AFTER);
    }

    private void reportAfter(Duration wait) {
        if (!reportScheduled) {
            reportScheduled = true;
            task.route.clock().after(wait, this::running);
        }
    }

    private synchronized void running() {
        reportScheduled = false;
        if (!ended) {
            var unused = send(TaskState.RUNNING, note, null, null);
        }
    }

    synchronized void progress(double fraction, @Nullable String message) {
        progress = fraction;
        note = message;
        reportAfter(PROGRESS_EVERY);
    }

    /** The task will run again. */
    void waiting(TaskState state, @Nullable String why) {
        var unused = end(state, why, null, null);
    }

    Outcome succeeded(@Nullable Object value) {
        Result result = Result.of(value);
        return new Outcome.Forward(() -> end(TaskState.SUCCEEDED, result.loss(), null, result.json()));
    }

    Outcome cancelled() {
        return new Outcome.Forward(() -> end(TaskState.CANCELLED, null, null, null));
    }

    CompletableFuture<?> dead(DeadReason reason, String error) {
        return end(TaskState.DEAD, error, reason, null);
    }

    private synchronized CompletableFuture<?> end(
            TaskState state, @Nullable String message, @Nullable DeadReason reason, @Nullable String result) {
        ended = true;
        progress = null;
        return send(state, message, reason, result);
    }

    private CompletableFuture<?> send(
            TaskState state, @Nullable String message, @Nullable DeadReason reason, @Nullable String result) {
        var status = new TaskStatus(
                task.id(),
                state,
                task.sent(),
                task.redrives(),
                attempt,
                task.route.clock().instant(),
                progress,
                message,
                reason,
                result);
        return task.route.destinations().report(task, status);
    }
}
