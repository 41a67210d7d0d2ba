package dev.sluice.acceptance.worker;

import static dev.sluice.acceptance.worker.TestQueue.soon;

import dev.sluice.common.KafkaConnection;
import dev.sluice.consumer.CancelReason;
import dev.sluice.consumer.Handler;
import dev.sluice.consumer.Worker;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Workers with names, whose tasks are noted as they start. A task whose value begins with {@code slow} ignores
 * interrupts, and runs until it is released.
 */
final class HeldTasks implements AutoCloseable {
    static final Duration LONG = Duration.ofHours(1);

    record Start(String worker, String value, int attempt) {}

    final TestQueue queue;
    final List<Start> starts = new CopyOnWriteArrayList<>();
    final Map<String, CancelReason> cancelled = new ConcurrentHashMap<>();
    private final CompletableFuture<Void> released = new CompletableFuture<>();
    private final Handler<String> ending;

    HeldTasks(KafkaConnection kafka, int partitions) {
        this(kafka, partitions, (value, task) -> {});
    }

    /** @param ending what each attempt does last */
    HeldTasks(KafkaConnection kafka, int partitions, Handler<String> ending) {
        this.queue = new TestQueue(kafka, partitions);
        this.ending = ending;
    }

    Worker start(String name) {
        return queue.start(worker(name));
    }

    Worker.Builder worker(String name) {
        return Worker.builder(queue.kafka.with("client.id", name))
                .drainTimeout(LONG)
                .handle(queue.text, (value, task) -> {
                    task.onCancel(reason -> cancelled.put(value, reason));
                    starts.add(new Start(name, value, task.attempt()));
                    if (value.startsWith("slow")) {
                        released.join();
                    }
                    ending.handle(value, task);
                });
    }

    /** Returns once the worker has given up its partitions, with the stop that is still under way. */
    static CompletableFuture<Void> stop(Worker worker) {
        var stopping = CompletableFuture.runAsync(worker::close, job -> new Thread(job).start());
        soon().until(() -> worker.health().partitions().isEmpty());
        return stopping;
    }

    /** Waits until the worker owns this many partitions, and returns the first. */
    static int awaitOwning(Worker worker, int partitions) {
        return soon().until(() -> worker.health().partitions(), owned -> owned.size() == partitions)
                .get(0)
                .partition();
    }

    void awaitStarts(int count) {
        soon().until(() -> starts.size() >= count);
    }

    /** Sends a task with a key of its own, and returns the worker that starts it. */
    String runOn(int partition, String value) {
        queue.sendTo(partition, value, value);
        return soon().until(() -> startsOf(value), found -> !found.isEmpty())
                .get(0)
                .worker();
    }

    List<Start> startsOf(String value) {
        return starts.stream().filter(start -> start.value().equals(value)).toList();
    }

    void release() {
        released.complete(null);
    }

    @Override
    public void close() {
        release();
        queue.close();
    }
}
