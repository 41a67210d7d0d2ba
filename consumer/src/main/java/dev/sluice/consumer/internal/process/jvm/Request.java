package dev.sluice.consumer.internal.process.jvm;

import dev.sluice.common.TaskType;
import dev.sluice.consumer.TaskContext;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One call of a handler in a child JVM: a task, or the tasks of a batch.
 *
 * @param handler the name of the handler's type, which need not be the tasks' own
 */
@SuppressWarnings("ArrayRecordComponent") // Only ever written as JSON and read back.
public record Request(String queue, @Nullable String handler, List<Item> items) {
    public static Request of(TaskType<?> type, List<Item> items) {
        return new Request(type.queue(), type.name(), items);
    }

    public record Item(
            String id,
            int attempt,
            int redrives,
            Instant publishedAt,
            @Nullable String saved,
            byte @Nullable [] key,
            byte @Nullable [] value,
            List<Field> headers) {

        public static Item of(byte @Nullable [] value, TaskContext task, @Nullable String saved) {
            List<Field> headers = Arrays.stream(task.headers().toArray())
                    .map(header -> new Field(header.key(), header.value()))
                    .toList();
            return new Item(
                    task.id(),
                    task.attempt(),
                    task.redrives(),
                    task.publishedAt(),
                    saved,
                    task.keyBytes(),
                    value,
                    headers);
        }
    }

    public record Field(String name, byte @Nullable [] value) {}
}
