package dev.sluice.producer;

import dev.sluice.common.TaskState;
import dev.sluice.common.TaskStatus;
import dev.sluice.common.internal.client.KafkaErrors;
import dev.sluice.common.internal.wire.DefaultJson;
import java.lang.reflect.Type;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Turns a tracked task's end into its typed result. */
record Call<R>(Type type) {
    /** However the returned future completes, the wait for {@code end} is over. */
    @SuppressWarnings("FutureReturnValueIgnored") // Every outcome goes to the returned future.
    CompletableFuture<R> await(CompletableFuture<Receipt> published, CompletableFuture<TaskStatus> end) {
        CompletableFuture<R> result = new CompletableFuture<>();
        result.whenComplete((value, error) -> end.cancel(false));
        published.whenComplete((receipt, error) -> {
            if (error != null) {
                result.completeExceptionally(error);
            }
        });
        end.thenApply(this::resultOf).whenComplete((value, error) -> {
            if (error == null) {
                result.complete(value);
            } else {
                result.completeExceptionally(error.getCause());
            }
        });
        return result;
    }

    private @Nullable R resultOf(TaskStatus status) {
        if (status.state() == TaskState.CANCELLED) {
            throw new TaskFailedException(status, "was cancelled", null);
        }
        if (status.state() == TaskState.DEAD) {
            String reason =
                    status.reason() == null ? "" : " (" + status.reason().label() + ")";
            throw new TaskFailedException(status, "is dead" + reason + ": " + status.message(), null);
        }
        if (status.result() == null && status.message() != null) {
            throw new TaskFailedException(status, "succeeded, but " + status.message(), null);
        }
        if (status.result() == null || type == Void.class) {
            return null;
        }
        try {
            return DefaultJson.MAPPER.readValue(status.result(), DefaultJson.MAPPER.constructType(type));
        } catch (RuntimeException e) {
            throw new TaskFailedException(
                    status,
                    "succeeded, but its result is not a " + type.getTypeName() + ": " + KafkaErrors.describe(e),
                    e);
        }
    }
}
