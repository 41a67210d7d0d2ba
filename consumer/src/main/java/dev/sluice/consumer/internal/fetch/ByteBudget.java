package dev.sluice.consumer.internal.fetch;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Deserializer;

/**
 * Counts the bytes that one poll decompresses. Past its limit it keeps nothing of a record, and marks it as left out.
 * Used by one thread.
 */
final class ByteBudget implements Deserializer<byte[]> {
    private final byte[] leftOut = new byte[0];
    private final long bytes;
    private long left;
    private boolean exceeded;

    ByteBudget(long bytes) {
        this.bytes = bytes;
    }

    void renew() {
        left = bytes;
        exceeded = false;
    }

    boolean isSpent() {
        return left <= 0;
    }

    /** How many of these come before the first that was left out. */
    int kept(List<ConsumerRecord<byte[], byte[]>> records) {
        int kept = exceeded ? 0 : records.size();
        while (kept < records.size() && records.get(kept).value() != leftOut) {
            kept++;
        }
        return kept;
    }

    @Override
    public byte[] deserialize(String topic, Headers headers, ByteBuffer value) {
        if (isSpent()) {
            exceeded = true;
            // A header points into the buffer that also holds the value.
            Arrays.stream(headers.toArray()).forEach(header -> headers.remove(header.key()));
            return leftOut;
        }
        byte[] copy = new byte[value.remaining()];
        value.get(value.position(), copy);
        left -= copy.length + Batch.sizeOf(headers);
        return copy;
    }

    @Override
    public byte[] deserialize(String topic, byte[] value) {
        return deserialize(topic, new RecordHeaders(), ByteBuffer.wrap(value));
    }
}
