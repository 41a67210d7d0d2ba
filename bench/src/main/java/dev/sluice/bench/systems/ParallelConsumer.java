package dev.sluice.bench.systems;

import dev.sluice.bench.workload.Tally;
import dev.sluice.bench.workload.Workload;
import io.confluent.parallelconsumer.PCRetriableException;
import io.confluent.parallelconsumer.ParallelConsumerOptions;
import io.confluent.parallelconsumer.ParallelConsumerOptions.ProcessingOrder;
import io.confluent.parallelconsumer.ParallelEoSStreamProcessor;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.StringDeserializer;

/** Confluent's Parallel Consumer, with a deep buffer, and on virtual threads where the JDK has them. */
final class ParallelConsumer extends ParallelEoSStreamProcessor<String, byte[]> {
    private ParallelConsumer(ParallelConsumerOptions<String, byte[]> options) {
        super(options);
    }

    static AutoCloseable consume(Setup setup, Tally tally) {
        Workload workload = setup.workload();
        Map<String, Object> settings = setup.consumerSettings();
        settings.put("key.deserializer", StringDeserializer.class);
        var processor = new ParallelConsumer(ParallelConsumerOptions.<String, byte[]>builder()
                .consumer(new KafkaConsumer<>(settings))
                .ordering(workload.ordered() ? ProcessingOrder.KEY : ProcessingOrder.UNORDERED)
                .maxConcurrency(workload.concurrency())
                .messageBufferSize(Math.max(20_000, 4 * workload.concurrency()))
                .commitInterval(Duration.ofSeconds(1))
                .retryDelayProvider(failed -> Duration.ofMillis(Workload.BACKOFF_MILLIS))
                .build());
        processor.subscribe(List.of(setup.topic()));
        processor.poll(context -> {
            try {
                tally.handle(context.value());
            } catch (Tally.PlannedFailure e) {
                // The one kind that it retries without logging an error.
                throw new PCRetriableException(e);
            }
        });
        return processor;
    }

    @Override
    protected ThreadPoolExecutor setupWorkerPool(int size) {
        return new ThreadPoolExecutor(size, size, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), Threads.factory());
    }
}
