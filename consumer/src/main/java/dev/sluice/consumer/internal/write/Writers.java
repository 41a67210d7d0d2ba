package dev.sluice.consumer.internal.write;

import dev.sluice.consumer.internal.observe.Problems;
import dev.sluice.consumer.internal.threads.Clock;
import dev.sluice.consumer.internal.threads.Supervisor;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.concurrent.ExecutorService;
import org.apache.kafka.clients.producer.Producer;

/** Makes the writers of a worker, which share one producer and borrow threads from one pool. */
public final class Writers {
    private final Producer<byte[], byte[]> producer;
    private final ExecutorService threads;
    private final Clock clock;
    private final Problems problems;
    private final MeterRegistry metrics;
    private final Supervisor supervisor;

    public Writers(
            Producer<byte[], byte[]> producer,
            ExecutorService threads,
            Clock clock,
            Problems problems,
            MeterRegistry metrics,
            Supervisor supervisor) {
        this.producer = producer;
        this.threads = threads;
        this.clock = clock;
        this.problems = problems;
        this.metrics = metrics;
        this.supervisor = supervisor;
    }

    /** {@code provision} runs before the first write, and again after each failure. */
    public TopicWriter of(String topic, Runnable provision) {
        return new TopicWriter(
                topic,
                provision,
                producer,
                threads,
                clock,
                problems.source(Problems.Kind.FORWARD),
                failuresOf(metrics, topic),
                supervisor);
    }

    public static Counter failuresOf(MeterRegistry metrics, String topic) {
        return Counter.builder("sluice.forward.failures")
                .description("Writes to a fleet's topics that failed and will be tried again")
                .tag("topic", topic)
                .register(metrics);
    }
}
