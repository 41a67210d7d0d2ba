package dev.sluice.bench.features;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.admin.SluiceAdmin;
import dev.sluice.common.Fleet;
import dev.sluice.common.KafkaConnection;
import dev.sluice.common.Task;
import dev.sluice.common.TaskType;
import dev.sluice.consumer.Worker;
import dev.sluice.producer.Publisher;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;

/** What one feature's measurement needs: a publisher, an admin, workers that it closes, and a way to report. */
public final class Lab implements AutoCloseable {
    static final byte[] PAYLOAD = ("\"" + "x".repeat(198) + "\"").getBytes(UTF_8);

    private static final Duration PATIENCE = Duration.ofMinutes(2);

    final KafkaConnection kafka;
    final Publisher publisher;
    final SluiceAdmin admin;
    /** The type of a queue named after the feature. */
    final TaskType<byte[]> type;

    final Fleet fleet;
    private final List<Worker> workers = new ArrayList<>();

    public Lab(KafkaConnection kafka, String feature) {
        this.kafka = kafka;
        publisher = Publisher.connect(kafka);
        admin = SluiceAdmin.connect(kafka);
        type = TaskType.bytes(feature, null);
        fleet = Fleet.of(feature);
    }

    Worker.Builder worker() {
        return Worker.builder(kafka).metrics(new SimpleMeterRegistry());
    }

    Worker start(Worker.Builder builder) {
        Worker worker = builder.start();
        workers.add(worker);
        return worker;
    }

    /** Returns once both have partitions. */
    List<Worker> startTwo(IntFunction<Worker.Builder> builder) throws InterruptedException {
        List<Worker> two = List.of(start(builder.apply(0)), start(builder.apply(1)));
        until(() ->
                two.stream().allMatch(worker -> !worker.health().partitions().isEmpty()));
        return two;
    }

    void publish(int count, IntFunction<Task<byte[]>> task) throws InterruptedException {
        AtomicInteger stored = new AtomicInteger();
        for (int i = 0; i < count; i++) {
            var unused = publisher.publish(task.apply(i)).thenRun(stored::incrementAndGet);
        }
        until(() -> stored.get() == count);
    }

    void report(String figure, double value, String unit) {
        System.out.printf(Locale.ROOT, "%-9s %-62s %,12.1f %s%n", fleet.queue(), figure, value, unit);
    }

    static void until(BooleanSupplier condition) throws InterruptedException {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - deadline > 0) {
                throw new IllegalStateException("gave up after " + PATIENCE);
            }
            Thread.sleep(2);
        }
    }

    static double millisSince(long nanos) {
        return (System.nanoTime() - nanos) / 1e6;
    }

    static double quantile(Collection<Double> values, double quantile) {
        return values.stream().sorted().toList().get((int) (quantile * (values.size() - 1)));
    }

    /** Of this whole JVM, the publisher included. */
    static double liveHeapMb() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() / 1e6;
    }

    @Override
    public void close() {
        workers.forEach(Worker::close);
        publisher.close();
        admin.close();
    }
}
