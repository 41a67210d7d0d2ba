package dev.sluice.acceptance.scaling;

import dev.sluice.acceptance.scaling.ScalingWorker.Work;
import dev.sluice.acceptance.worker.TestQueue;
import dev.sluice.producer.Publisher;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;

/** Publishes a steady stream of quick tasks, and long ones on keys of their own. Thread-safe. */
final class Traffic implements AutoCloseable {
    /** Well within one worker's slots, so that no quick task has to wait for one. */
    private static final int LONG_AT_ONCE = 24;

    private static final long QUICK_EVERY_MILLIS = 20;
    private static final long QUICK_MILLIS = 10;
    private static final int QUICK_KEYS = 1_000;

    /** @param nanos from {@link System#nanoTime}, just before it was published */
    record Sent(long nanos, boolean quick, CompletableFuture<?> stored) {}

    private final Publisher publisher;
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final List<Sent> sent = new ArrayList<>();
    private final ScheduledFuture<?> quickOnes;
    private final ScheduledFuture<?> longOnes;

    Traffic(Publisher publisher, Duration longTask) {
        this.publisher = publisher;
        long millis = longTask.toMillis();
        longOnes = timer.scheduleAtFixedRate(
                () -> publish(false, millis), 0, millis / LONG_AT_ONCE, TimeUnit.MILLISECONDS);
        quickOnes = timer.scheduleAtFixedRate(
                () -> publish(true, QUICK_MILLIS), 0, QUICK_EVERY_MILLIS, TimeUnit.MILLISECONDS);
    }

    void endLongTasks() {
        end(longOnes);
    }

    /** Returns every task, by its number, once Kafka has them all. */
    List<Sent> end() {
        end(quickOnes);
        // Behind any publish that is under way.
        List<Sent> all =
                CompletableFuture.supplyAsync(() -> List.copyOf(sent), timer).join();
        all.forEach(task -> task.stored().join());
        return all;
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }

    private static void end(ScheduledFuture<?> stream) {
        if (!stream.cancel(false)) {
            // A publish threw, and so does this.
            TestQueue.get(stream);
        }
    }

    private void publish(boolean quick, long millis) {
        int number = sent.size();
        String key = quick ? "quick-" + number % QUICK_KEYS : "long-" + number;
        long nanos = System.nanoTime();
        sent.add(new Sent(
                nanos,
                quick,
                publisher.publish(
                        ScalingWorker.WORK.task(new Work(number, millis)).key(key))));
    }
}
