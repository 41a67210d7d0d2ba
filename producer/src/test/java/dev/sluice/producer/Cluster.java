package dev.sluice.producer;

import static org.awaitility.Awaitility.await;

import dev.sluice.common.KafkaConnection;
import dev.sluice.common.internal.client.Clients;
import dev.sluice.common.internal.topics.Topics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.config.ConfigResource;

/** Looks at a broker without going through the publisher. */
final class Cluster implements AutoCloseable {
    private final Clients clients;
    private final Admin admin;
    private final Topics topics;

    Cluster(KafkaConnection kafka) {
        clients = new Clients(kafka);
        admin = clients.connectAdmin();
        topics = new Topics(clients, admin);
    }

    Topics topics() {
        return topics;
    }

    /** Every record of the topic, each partition in order. */
    List<ConsumerRecord<byte[], byte[]>> read(String topic) {
        var partitions = Topics.partitionsOf(topics.describe(topic).orElseThrow());
        long total = topics.endOffsets(partitions).values().stream().reduce(0L, Long::sum);
        List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
        try (var consumer = clients.consumer("test", Map.of("fetch.max.wait.ms", 20), Map.of())) {
            consumer.assign(partitions);
            while (records.size() < total) {
                consumer.poll(Duration.ofMillis(100)).forEach(records::add);
            }
        }
        return records;
    }

    Config settings(String topic) throws Exception {
        return admin.describeConfigs(List.of(resource(topic))).all().get().get(resource(topic));
    }

    void limit(String queue, int bytes) throws Exception {
        topics.ensureQueue(queue, 1);
        var change = new AlterConfigOp(new ConfigEntry("max.message.bytes", "" + bytes), AlterConfigOp.OpType.SET);
        admin.incrementalAlterConfigs(Map.of(resource(queue), List.of(change)))
                .all()
                .get();
        await().until(() -> topics.maxRecordBytes(queue) == bytes);
    }

    @Override
    public void close() {
        admin.close();
    }

    private static ConfigResource resource(String topic) {
        return new ConfigResource(ConfigResource.Type.TOPIC, topic);
    }
}
