package dev.sluice.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.common.KafkaConnection;
import dev.sluice.common.internal.client.Clients;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** Looks at topics with a plain Kafka consumer. */
public record Queues(KafkaConnection kafka) {
    /** A new queue with one partition, so that its records keep their order. */
    public String create() {
        String queue = "q-" + UUID.randomUUID();
        Cli.Result created = Cli.on(kafka).run("create", queue, "--partitions", "1");
        if (created.status() != 0) {
            throw new AssertionError(created.err());
        }
        return queue;
    }

    public List<ConsumerRecord<byte[], byte[]>> records(String topic) {
        try (var consumer = new Clients(kafka).consumer("test", Map.of("fetch.max.wait.ms", 10), Map.of())) {
            List<TopicPartition> partitions = consumer.partitionsFor(topic).stream()
                    .map(p -> new TopicPartition(topic, p.partition()))
                    .toList();
            consumer.assign(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
            List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
            while (partitions.stream().anyMatch(p -> consumer.position(p) < ends.get(p))) {
                consumer.poll(Duration.ofMillis(100)).forEach(records::add);
            }
            return records;
        }
    }

    public List<String> payloads(String topic) {
        return records(topic).stream().map(r -> new String(r.value(), UTF_8)).toList();
    }
}
