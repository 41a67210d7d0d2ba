package dev.sluice.bench.systems;

import dev.sluice.bench.workload.Tally;
import dev.sluice.bench.workload.Workload;
import java.util.stream.IntStream;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.listener.BatchMessageListener;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.MessageListener;
import org.springframework.kafka.support.TopicPartitionOffset;
import org.springframework.util.backoff.FixedBackOff;

/** Spring's listener container with asynchronous commits. In key order, it can use one thread per partition. */
final class SpringKafka {
    private SpringKafka() {}

    static AutoCloseable consume(Setup setup, Tally tally) {
        Workload workload = setup.workload();
        // Assigned outright, so that no time goes to rebalancing as the consumers join one by one.
        ContainerProperties properties = new ContainerProperties(IntStream.range(0, Workload.PARTITIONS)
                .mapToObj(partition -> new TopicPartitionOffset(setup.topic(), partition))
                .toArray(TopicPartitionOffset[]::new));
        properties.setSyncCommits(false);
        MessageListener<byte[], byte[]> each = record -> tally.handle(record.value());
        BatchMessageListener<byte[], byte[]> batch = records -> records.forEach(each::onMessage);
        properties.setMessageListener(workload.fails() ? each : batch);

        var container = new ConcurrentMessageListenerContainer<>(
                new DefaultKafkaConsumerFactory<byte[], byte[]>(setup.consumerSettings()), properties);
        container.setConcurrency(workload.waits() ? Workload.PARTITIONS : setup.busyConsumers());
        DefaultErrorHandler retry = new DefaultErrorHandler(new FixedBackOff(Workload.BACKOFF_MILLIS, 9));
        retry.setSeekAfterError(false);
        container.setCommonErrorHandler(retry);
        container.start();
        return container::stop;
    }
}
