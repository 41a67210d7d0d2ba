package dev.sluice.examples;

import dev.sluice.common.TaskType;
import dev.sluice.consumer.Verdict;
import dev.sluice.consumer.Worker;
import java.time.Duration;

/** Sharing a pool between queues, and batches. */
final class FlowControl {
    static final TaskType<String> ROW = TaskType.json("rows", "insert", String.class);

    private FlowControl() {}

    static void rank(Worker.Builder builder) {
        // @start region=priorities
        builder.queue("urgent", queue -> queue.priority(1))
                .queue("mail", queue -> queue.weight(3))
                .queue("reports", queue -> queue.weight(1));
        // @end
    }

    static void registerRows(Worker.Builder builder, Table table) {
        // @start region=batch
        builder.handleBatch(ROW, 500, Duration.ofMillis(50), batch -> {
            for (var item : batch) {
                if (!table.insert(item.payload())) {
                    item.fail(Verdict.reject("duplicate"));
                }
            }
        });
        // @end
    }

    interface Table {
        boolean insert(String row);
    }
}
