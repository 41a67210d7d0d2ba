package dev.sluice.common.internal.topics;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.common.Fleet;
import dev.sluice.common.internal.wire.Control;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;

/** A fleet's claim to its state topic. Each has a key of its own, so that compaction never changes which is first. */
final class OwnerRecord {
    /** The partition that most fleets leave empty, so that the first claim is found at once. */
    static final int PARTITION = Control.DEMANDS_PARTITION;

    private static final String KEY = "owner/";
    private static final Pattern VALUE = Pattern.compile("1 (\\S+) (\\S+)");

    private OwnerRecord() {}

    static ProducerRecord<byte[], byte[]> write(Fleet fleet) {
        return new ProducerRecord<>(
                fleet.stateTopic(),
                PARTITION,
                (KEY + UUID.randomUUID()).getBytes(UTF_8),
                ("1 " + fleet.queue() + " " + fleet.group()).getBytes(UTF_8));
    }

    /** Empty for a record that is damaged, of another kind or version, or copied from another topic. */
    static Optional<Fleet> read(ConsumerRecord<byte[], byte[]> record) {
        if (record.key() == null || record.value() == null || !new String(record.key(), UTF_8).startsWith(KEY)) {
            return Optional.empty();
        }
        Matcher value = VALUE.matcher(new String(record.value(), UTF_8));
        try {
            return value.matches()
                    ? Optional.of(new Fleet(value.group(1), value.group(2)))
                            .filter(fleet -> fleet.stateTopic().equals(record.topic()))
                    : Optional.empty();
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }
}
