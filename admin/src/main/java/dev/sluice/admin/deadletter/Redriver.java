package dev.sluice.admin.deadletter;

import dev.sluice.common.Fleet;
import dev.sluice.common.SluiceException;
import dev.sluice.common.client.Clients;
import dev.sluice.common.text.Payloads;
import dev.sluice.common.text.Text;
import dev.sluice.common.wire.Envelope;
import dev.sluice.common.wire.Origin;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes dead letters to their fleet's ready topic. */
final class Redriver implements Resolver.Action {
    private static final Logger LOG = LoggerFactory.getLogger(Redriver.class);

    private final Producer<byte[], byte[]> producer;
    private final Fleet fleet;
    private final int partitions;
    private final byte @Nullable [] corrected;

    /** {@code partitions} is the queue's count, and {@code corrected} a payload to send in place of the original. */
    Redriver(Producer<byte[], byte[]> producer, Fleet fleet, int partitions, byte @Nullable [] corrected) {
        this.producer = producer;
        this.fleet = fleet;
        this.partitions = partitions;
        this.corrected = corrected;
    }

    @Override
    public void apply(List<ConsumerRecord<byte[], byte[]>> letters, Consumer<ConsumerRecord<byte[], byte[]>> done) {
        List<Future<RecordMetadata>> sent =
                letters.stream().map(this::redriveOf).map(producer::send).toList();
        producer.flush();
        SluiceException failure = null;
        for (int i = 0; i < sent.size(); i++) {
            try {
                Clients.await("redrive to topic " + fleet.readyTopic(), sent.get(i));
                done.accept(letters.get(i));
            } catch (SluiceException e) {
                if (e.getCause() instanceof RecordTooLargeException) {
                    LOG.warn(
                            "task {} is too large for topic {}",
                            Text.quote(Envelope.idOf(letters.get(i))),
                            fleet.readyTopic());
                } else if (failure == null) {
                    failure = e;
                }
            }
        }
        if (failure != null) {
            throw failure;
        }
    }

    private ProducerRecord<byte[], byte[]> redriveOf(ConsumerRecord<byte[], byte[]> letter) {
        Envelope envelope = Envelope.ofForwarded(letter);
        int partition = partitionOf(envelope.origin(), letter.key());
        return new ProducerRecord<>(
                fleet.readyTopic(), partition, letter.key(), payloadOf(letter), envelope.toRedrive());
    }

    /** A record that never was in this queue, or whose partition is gone, goes where Java's producer would put it. */
    private int partitionOf(Origin origin, byte @Nullable [] key) {
        boolean home = origin.partition() < partitions && !origin.topic().equals(fleet.deadLetterTopic());
        return home || key == null
                ? origin.partition() % partitions
                : Utils.toPositive(Utils.murmur2(key)) % partitions;
    }

    /** A redrive is the end of the original, so a slip in correcting it is caught first. */
    private byte @Nullable [] payloadOf(ConsumerRecord<byte[], byte[]> letter) {
        byte[] original = letter.value();
        if (corrected == null) {
            return original;
        }
        if (original != null
                && Payloads.jsonLine(original).isPresent()
                && Payloads.jsonLine(corrected).isEmpty()) {
            throw new IllegalArgumentException("the payload of task " + Text.quote(Envelope.idOf(letter))
                    + " is JSON, but the corrected one is not one JSON value in UTF-8; nothing was redriven");
        }
        return corrected;
    }
}
