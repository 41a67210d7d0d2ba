package dev.sluice.acceptance.clusters;

import static dev.sluice.acceptance.processes.WorkerProcesses.eventually;
import static dev.sluice.acceptance.worker.TestQueue.bytes;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.acceptance.worker.Runs;
import dev.sluice.acceptance.worker.TestQueue;
import dev.sluice.common.KafkaConnection;
import dev.sluice.consumer.Health.PartitionHealth;
import dev.sluice.consumer.Verdict;
import dev.sluice.consumer.Worker;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;

/** A fresh queue that is never without a backlog, some of it retrying, until {@link #finish}. */
final class Load implements AutoCloseable {
    static final int PARTITIONS = 6;
    private static final int BATCH = 60;

    final TestQueue queue;
    private final Runs runs = new Runs();
    private final CompletableFuture<Integer> sent;
    private volatile boolean stopped;

    Load(KafkaConnection kafka) {
        queue = new TestQueue(kafka, PARTITIONS);
        sent = CompletableFuture.supplyAsync(this::feed, work -> new Thread(work, "load").start());
    }

    /** Returns once the new worker has finished tasks of its own. */
    Worker join(KafkaConnection kafka) {
        var finished = new AtomicInteger();
        Worker worker = queue.start(Worker.builder(kafka)
                .retry(TestQueue.QUICKLY)
                .concurrency(8)
                .handle(queue.text, runs.recording((value, task) -> {
                    Thread.sleep(20);
                    if (Integer.parseInt(value) % 7 == 0 && task.attempt() < 3) {
                        throw Verdict.retry("not yet");
                    }
                    finished.incrementAndGet();
                })));
        eventually().until(() -> finished.get() >= 100);
        return worker;
    }

    /** Two workers join a first, which then leaves. */
    void rebalance(KafkaConnection kafka) {
        Worker first = join(kafka);
        Worker second = join(kafka);
        Worker third = join(kafka);
        awaitSharedBy(first, second, third);
        first.close();
        awaitSharedBy(second, third);
    }

    void awaitSharedBy(Worker... workers) {
        eventually()
                .until(() -> Stream.of(workers).allMatch(w -> partitionsOf(w).size() == PARTITIONS / workers.length));
    }

    void awaitProgress() {
        int goal = runs.count() + 100;
        eventually().until(() -> runs.count() >= goal);
    }

    /** Lets the queue run empty, and asserts that each task succeeded once, in its key's order. */
    void finish() {
        stopped = true;
        int tasks = sent.join();
        eventually().until(() -> queue.sluice.isEmpty(queue.fleet));
        runs.assertEachOnceInKeyOrder(tasks);
        assertThat(queue.deadLetters()).isEmpty();
    }

    static List<Integer> partitionsOf(Worker worker) {
        return worker.health().partitions().stream()
                .map(PartitionHealth::partition)
                .sorted()
                .toList();
    }

    @Override
    public void close() {
        stopped = true;
        queue.close();
    }

    private int feed() {
        int next = 0;
        while (!stopped) {
            queue.send(IntStream.range(next, next + BATCH)
                    .mapToObj(i -> new ProducerRecord<>(queue.name, bytes("k" + i % 120), bytes("" + i)))
                    .toList());
            next += BATCH;
            // Slowly once there is a backlog, but never not at all: it may belong to a partition that has no owner.
            LockSupport.parkNanos(MILLISECONDS.toNanos(next - runs.count() < 10 * BATCH ? 10 : 500));
        }
        return next;
    }
}
