package dev.sluice.bench.systems;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.bench.workload.Job;
import dev.sluice.bench.workload.Jobs;
import dev.sluice.bench.workload.Tally;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Kafka's own clients on one thread, with nothing around them. */
final class Bare {
    private Bare() {}

    static AutoCloseable consume(Setup setup, Tally tally) {
        Map<String, Object> settings = setup.consumerSettings();
        settings.put("enable.auto.commit", true);
        settings.put("auto.commit.interval.ms", 1_000);
        return new Loops(1, tally, open -> {
            try (var consumer = new KafkaConsumer<byte[], byte[]>(settings)) {
                consumer.subscribe(List.of(setup.topic()));
                while (open.getAsBoolean()) {
                    for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(100))) {
                        tally.handle(record.value());
                    }
                }
            }
        });
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The tally has each outcome.
    static AutoCloseable publish(Setup setup, Tally tally) {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers", setup.bootstrapServers(),
                "acks", "all",
                "linger.ms", 10,
                "batch.size", 256 << 10,
                "max.request.size", 8 << 20,
                "buffer.memory", 64 << 20,
                "send.buffer.bytes", 1 << 20);
        Callback settle = (stored, error) -> tally.settle(error);
        return new Loops(1, tally, open -> {
            Jobs jobs = new Jobs(setup.workload(), tally.total());
            try (var producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer())) {
                producer.partitionsFor(setup.topic());
                tally.start();
                while (jobs.hasNext() && open.getAsBoolean()) {
                    Job job = jobs.next();
                    producer.send(
                            new ProducerRecord<>(
                                    setup.topic(), job.orderingKey().getBytes(UTF_8), job.toJson()),
                            settle);
                }
            }
        });
    }
}
