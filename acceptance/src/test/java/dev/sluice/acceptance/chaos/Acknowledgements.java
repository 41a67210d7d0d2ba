package dev.sluice.acceptance.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.acceptance.processes.Journal;
import dev.sluice.acceptance.processes.Journal.Step;
import dev.sluice.common.KafkaConnection;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Headers;

/** Writes in a worker's journal when Kafka's clients hear that a commit or a dead letter is stored. */
public final class Acknowledgements
        implements ConsumerInterceptor<byte[], byte[]>, ProducerInterceptor<byte[], byte[]> {
    private static final String JOURNAL = "chaos.journal";

    private Journal journal;

    static KafkaConnection noted(KafkaConnection kafka, Journal journal) {
        return kafka.with("interceptor.classes", Acknowledgements.class.getName())
                .with(JOURNAL, journal);
    }

    @Override
    public void configure(Map<String, ?> settings) {
        journal = (Journal) settings.get(JOURNAL);
    }

    @Override
    public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {
        if (offsets.keySet().stream().anyMatch(where -> where.topic().equals(Workload.FLEET.queue()))) {
            journal.write(Step.COMMITTED, 0, 0);
        }
    }

    @Override
    public void onAcknowledgement(RecordMetadata written, Exception error, Headers headers) {
        if (error == null && written.topic().equals(Workload.FLEET.deadLetterTopic())) {
            // By hand, because this also runs on the classes of an earlier release.
            String id = new String(headers.lastHeader("sluice-id").value(), UTF_8);
            journal.write(Step.DEAD_LETTERED, Integer.parseInt(id), 0);
        }
    }

    @Override
    public ConsumerRecords<byte[], byte[]> onConsume(ConsumerRecords<byte[], byte[]> records) {
        return records;
    }

    @Override
    public ProducerRecord<byte[], byte[]> onSend(ProducerRecord<byte[], byte[]> record) {
        return record;
    }

    @Override
    public void close() {}
}
