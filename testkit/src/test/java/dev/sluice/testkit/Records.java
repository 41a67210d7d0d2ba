package dev.sluice.testkit;

import static org.awaitility.Awaitility.await;

import dev.sluice.common.KafkaConnection;
import dev.sluice.common.internal.client.Clients;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Plain Kafka reads and writes. */
final class Records {
    private Records() {}

    static void write(KafkaConnection kafka, String topic, byte... value) throws Exception {
        try (var producer = new Clients(kafka).producer("test", Map.of(), Map.of())) {
            producer.send(new ProducerRecord<>(topic, 0, null, value)).get();
        }
    }

    /** The first value that a new group reads. */
    static byte[] first(KafkaConnection kafka, String topic) {
        var group = Map.of("group.id", UUID.randomUUID().toString());
        try (var consumer = new Clients(kafka).consumer("test", Map.of(), group)) {
            consumer.subscribe(List.of(topic));
            return await().atMost(Duration.ofMinutes(1))
                    .pollInSameThread()
                    .until(() -> consumer.poll(Duration.ofMillis(200)), records -> !records.isEmpty())
                    .iterator()
                    .next()
                    .value();
        }
    }
}
