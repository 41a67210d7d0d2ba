package dev.sluice.consumer.internal.fetch;

import dev.sluice.consumer.internal.schedule.Limits;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;

/**
 * Bounds what one poll decompresses: Kafka's own limits count compressed bytes. When its deserializer refuses a
 * record, the consumer returns the ones before it and offers that record again at the next poll. Used by one thread.
 */
final class PollBudget implements Deserializer<byte[]> {
    private final long bytes;
    private long left;

    PollBudget(long bytes) {
        this.bytes = bytes;
    }

    /** Above the fetch size, so that only compressed topics ever meet it. */
    static PollBudget within(Limits limits) {
        return new PollBudget(limits.bytes() / 2);
    }

    List<Batch> poll(Consumer<byte[], byte[]> consumer, long millis) {
        left = bytes;
        return Batch.of(consumer.poll(Duration.ofMillis(millis)));
    }

    static long sizeOf(Headers headers) {
        long size = 0;
        for (Header header : headers.toArray()) {
            size += header.key().length() + (header.value() == null ? 0 : header.value().length);
        }
        return size;
    }

    @Override
    public byte[] deserialize(String topic, Headers headers, byte[] value) {
        byte[] accepted = deserialize(topic, value);
        left -= sizeOf(headers);
        return accepted;
    }

    @Override
    public byte[] deserialize(String topic, byte[] value) {
        if (left <= 0) {
            throw new SerializationException(
                    "nothing is wrong: this record is left for the next poll, to bound memory");
        }
        left -= value.length;
        return value;
    }
}
