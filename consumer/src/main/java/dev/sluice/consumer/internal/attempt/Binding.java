package dev.sluice.consumer.internal.attempt;

import static java.util.Objects.requireNonNull;

import dev.sluice.common.TaskType;
import dev.sluice.common.internal.client.KafkaErrors;
import dev.sluice.consumer.AsyncHandler;
import dev.sluice.consumer.BatchHandler;
import dev.sluice.consumer.Handler;
import dev.sluice.consumer.TaskContext;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletionStage;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** A task type and its handler. */
public sealed interface Binding<T> {
    TaskType<T> type();

    /** Throws {@link Unrunnable} for a record that does not give a valid {@code T}. */
    default T decode(ConsumerRecord<byte[], byte[]> record) {
        T payload;
        try {
            payload = type().codec().decode(type().queue(), record.headers(), record.value());
        } catch (Exception | StackOverflowError e) {
            boolean refused = e instanceof IllegalArgumentException
                    || e instanceof StackOverflowError
                    || e instanceof JacksonException;
            throw Unrunnable.undecodable(e, refused);
        }
        try {
            type().validate(payload);
        } catch (Exception | StackOverflowError e) {
            // To throw is how a validator refuses, but these two speak of its own state.
            boolean unwell = e instanceof IllegalStateException || KafkaErrors.causedBy(e, IOException.class);
            throw Unrunnable.undecodable(e, !unwell);
        }
        return payload;
    }

    /** One task at a time. */
    sealed interface Single<T> extends Binding<T> {
        /** Returns null if the work is done. */
        @Nullable
        CompletionStage<?> start(ConsumerRecord<byte[], byte[]> record, TaskContext task) throws Exception;
    }

    record Blocking<T>(TaskType<T> type, Handler<? super T> handler) implements Single<T> {
        @Override
        public @Nullable CompletionStage<?> start(ConsumerRecord<byte[], byte[]> record, TaskContext task)
                throws Exception {
            handler.handle(decode(record), task);
            return null;
        }
    }

    record Async<T>(TaskType<T> type, AsyncHandler<? super T> handler) implements Single<T> {
        @Override
        public CompletionStage<?> start(ConsumerRecord<byte[], byte[]> record, TaskContext task) throws Exception {
            return requireNonNull(handler.handle(decode(record), task), "the handler returned no stage");
        }
    }

    record Batched<T>(TaskType<T> type, BatchHandler<T> handler, int size, Duration linger) implements Binding<T> {}
}
