package dev.sluice.producer.internal;

import dev.sluice.common.SluiceException;
import dev.sluice.common.TaskState;
import dev.sluice.common.TaskStatus;
import dev.sluice.common.internal.client.KafkaErrors;
import dev.sluice.common.internal.wire.DefaultJson;
import dev.sluice.producer.Receipt;
import dev.sluice.producer.TaskFailedException;
import java.lang.reflect.Type;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** One {@code call}: turns a tracked task's end into its typed result. Thread-safe. */
@SuppressWarnings("FutureReturnValueIgnored") // Every outcome goes to the result.
final class PendingCall<R> {
    private final Type type;
    private final CompletableFuture<R> result = new CompletableFuture<>();
    private volatile boolean sent;

    PendingCall(Type type) {
        this.type = type;
    }

    CompletionStage<R> result() {
        return result;
    }

    /**
     * Waits for the end of a task that is being published, until that fails or the call is over. An interceptor can
     * publish several for one call, and the first to end gives the result.
     */
    void follow(CompletableFuture<Receipt> stored, CompletableFuture<TaskStatus> end) {
        sent = true;
        result.whenComplete((value, error) -> end.cancel(false));
        stored.whenComplete((receipt, error) -> {
            if (error != null) {
                end.cancel(false);
            }
        });
        end.thenApply(this::resultOf).whenComplete((value, error) -> {
            if (error == null) {
                result.complete(value);
            } else if (!end.isCancelled()) {
                fail(error);
            }
        });
    }

    /** The caller's future. {@code published} is what the interceptors made of the publish. */
    CompletableFuture<R> after(CompletableFuture<Receipt> published) {
        published.whenComplete((receipt, error) -> {
            if (error != null) {
                fail(error);
            } else if (!sent) {
                fail(new SluiceException("an interceptor did not pass the task on, so it has no result"));
            }
        });
        return result;
    }

    void fail(Throwable error) {
        result.completeExceptionally(
                error instanceof CompletionException && error.getCause() != null ? error.getCause() : error);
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
