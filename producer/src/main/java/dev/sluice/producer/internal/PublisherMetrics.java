package dev.sluice.producer.internal;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.kafka.KafkaClientMetrics;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.producer.Producer;
import org.jspecify.annotations.Nullable;

/** A publisher's meters; with no registry, nothing. Counting is thread-safe. */
final class PublisherMetrics implements AutoCloseable {
    private static final String BUFFER = "sluice.publisher.buffer";

    private final @Nullable MeterRegistry registry;
    private final String name;
    private final Map<String, Counter> acknowledged = new ConcurrentHashMap<>();
    private final List<Runnable> removals = new ArrayList<>();
    private volatile @Nullable SendBuffer buffer;

    PublisherMetrics(@Nullable MeterRegistry registry) {
        this.registry = registry;
        this.name = registry == null ? "publisher" : claimName(registry);
    }

    /** Tells this publisher from the others that share its registry. */
    String name() {
        return name;
    }

    void watch(SendBuffer buffer) {
        this.buffer = buffer;
    }

    /** Shows a Kafka client's own meters, until the returned action is run. */
    Runnable bind(Producer<byte[], byte[]> producer) {
        if (registry == null) {
            return () -> {};
        }
        KafkaClientMetrics client = new KafkaClientMetrics(producer);
        client.bindTo(registry);
        return client::close;
    }

    void acknowledged(String queue) {
        MeterRegistry meters = registry;
        if (meters != null) {
            acknowledged
                    .computeIfAbsent(queue, q -> counter(meters, q, "acknowledged"))
                    .increment();
        }
    }

    void failed(String queue) {
        count(queue, "failed");
    }

    void refused(String queue) {
        count(queue, "refused");
    }

    @Override
    public void close() {
        removals.forEach(Runnable::run);
    }

    private void count(String queue, String outcome) {
        if (registry != null) {
            counter(registry, queue, outcome).increment();
        }
    }

    private String claimName(MeterRegistry meters) {
        synchronized (meters) {
            int number = 1;
            while (meters.find(BUFFER).tag("client", "publisher-" + number).gauge() != null) {
                number++;
            }
            Gauge gauge = Gauge.builder(BUFFER, this::bufferedBytes)
                    .description("Room taken by tasks on their way to Kafka")
                    .baseUnit("bytes")
                    .tag("client", "publisher-" + number)
                    .register(meters);
            removals.add(() -> meters.remove(gauge));
            return "publisher-" + number;
        }
    }

    private long bufferedBytes() {
        SendBuffer watched = buffer;
        return watched == null ? 0 : watched.bufferedBytes();
    }

    private static Counter counter(MeterRegistry meters, String queue, String outcome) {
        return Counter.builder("sluice.published")
                .description("Tasks given to a publisher, by outcome")
                .tags("queue", queue, "outcome", outcome)
                .register(meters);
    }
}
