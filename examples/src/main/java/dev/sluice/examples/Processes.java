package dev.sluice.examples;

import dev.sluice.common.KafkaConnection;
import dev.sluice.common.TaskType;
import dev.sluice.consumer.ProcessHandler;
import dev.sluice.consumer.Worker;

/** Handlers in child processes. */
final class Processes {
    private Processes() {}

    static void python(KafkaConnection kafka) throws InterruptedException {
        // @start region=pool
        try (var pool = ProcessHandler.pool("python3 word_count.py", 4);
                var worker = Worker.builder(kafka)
                        .concurrency(4)
                        .handle(TaskType.bytes("texts", null), pool)
                        .start()) {
            worker.awaitTermination();
        }
        // @end
    }

    static void java(KafkaConnection kafka) throws InterruptedException {
        // @start region=isolate
        try (var worker =
                Worker.builder(kafka).isolate(MailHandlers.class, "256m").start()) {
            worker.awaitTermination();
        }
        // @end
    }
}
