package dev.sluice.producer;

import dev.sluice.common.Task;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/**
 * Runs around each {@link Publisher#publish}, {@link Publisher#tryPublish} and {@link Publisher#call}, on the caller's
 * thread and before the task is validated. It must be thread-safe.
 */
@FunctionalInterface
public interface PublishInterceptor {
    /**
     * Passes the task, or a changed copy, to {@code next} and returns its future or one derived from it. To refuse the
     * task, throw: the caller gets that exception, and nothing is sent.
     */
    CompletableFuture<Receipt> intercept(Task<?> task, Next next);

    /** The later interceptors, and then the publisher. */
    @FunctionalInterface
    interface Next {
        /** Waits and throws as the method that the caller chose does. A key's order is the order of these calls. */
        CompletableFuture<Receipt> publish(Task<?> task);

        /** In a {@link Publisher#call}, what the caller waits for. An interceptor must not block on it. */
        default Optional<CompletionStage<?>> result() {
            return Optional.empty();
        }
    }
}
