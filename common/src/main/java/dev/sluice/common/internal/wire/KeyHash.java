package dev.sluice.common.internal.wire;

import org.apache.kafka.common.utils.Utils;

/** How Kafka's clients choose a key's partition: one of these hashes, modulo the topic's count. */
public enum KeyHash {
    /** Java's and Sluice's. */
    MURMUR2,
    /** The default of librdkafka. */
    CRC32;

    public long of(byte[] key) {
        if (this == MURMUR2) {
            return Utils.toPositive(Utils.murmur2(key));
        }
        var crc = new java.util.zip.CRC32();
        crc.update(key);
        return crc.getValue();
    }

    public int partitionOf(byte[] key, int partitions) {
        return (int) (of(key) % partitions);
    }
}
