package dev.sluice.consumer.run;

import static java.util.Objects.requireNonNull;

import dev.sluice.common.TaskType;
import dev.sluice.consumer.AsyncHandler;
import dev.sluice.consumer.Handler;
import dev.sluice.consumer.TaskContext;
import java.util.concurrent.CompletionStage;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** A task type and its handler, blocking or not. */
public record Binding<T>(TaskType<T> type, Call<? super T> call) {
    /** Returns null if the work is done. */
    public interface Call<T> {
        @Nullable
        CompletionStage<?> start(T payload, TaskContext task) throws Exception;
    }

    public static <T> Binding<T> blocking(TaskType<T> type, Handler<? super T> handler) {
        requireNonNull(handler, "handler");
        return new Binding<>(type, (T payload, TaskContext task) -> {
            handler.handle(payload, task);
            return null;
        });
    }

    public static <T> Binding<T> async(TaskType<T> type, AsyncHandler<? super T> handler) {
        requireNonNull(handler, "handler");
        return new Binding<>(
                type,
                (T payload, TaskContext task) ->
                        requireNonNull(handler.handle(payload, task), "the handler returned no stage"));
    }

    @Nullable
    CompletionStage<?> start(ConsumerRecord<byte[], byte[]> record, TaskContext task) throws Exception {
        T payload;
        try {
            payload = type.codec().decode(type.queue(), record.headers(), record.value());
            type.validate(payload);
        } catch (RuntimeException | StackOverflowError e) {
            throw Unrunnable.undecodable(e);
        }
        return call.start(payload, task);
    }
}
