package dev.sluice.admin.internal.doctor;

import dev.sluice.common.internal.client.Clients;
import dev.sluice.common.internal.log.LogReader;
import dev.sluice.common.internal.log.LogReader.Span;
import dev.sluice.common.internal.log.LogReader.Wanted;
import dev.sluice.common.internal.text.Payloads;
import dev.sluice.common.internal.text.Text;
import dev.sluice.common.internal.topics.Topics;
import dev.sluice.common.internal.wire.KeyHash;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * The partitions in which the keys of a queue's latest tasks lie.
 *
 * @param tasks how many were read
 * @param keys for each, its last offset in each partition
 */
record KeySample(int partitions, int tasks, Map<HashedKey, SortedMap<Integer, Long>> keys) {
    private static final int TASKS = 12_000;
    private static final long BYTES = 64 << 20;
    private static final int NAME_LENGTH = 60;

    /** A key of any size, in a few bytes. A client's partition for it is its own hash modulo the topic's count. */
    record HashedKey(String name, long murmur2, long crc32) {
        static HashedKey of(byte[] key) {

            return new HashedKey(
                    Text.cap(Payloads.readable(key), NAME_LENGTH), KeyHash.MURMUR2.of(key), KeyHash.CRC32.of(key));
        }

        long hash(KeyHash kind) {
            return kind == KeyHash.CRC32 ? crc32 : murmur2;
        }
    }

    /** Each partition has an equal share of the tasks and the bytes that are read. */
    static KeySample read(Clients clients, Admin admin, TopicDescription queue) {
        List<TopicPartition> partitions = Topics.partitionsOf(queue);
        Map<TopicPartition, Long> starts = new Topics(clients, admin).startOffsets(partitions);
        Map<HashedKey, SortedMap<Integer, Long>> keys = new LinkedHashMap<>();
        int tasks = 0;
        try (LogReader log = new LogReader(clients, queue.name())) {
            Map<Integer, Long> ends = log.stableEnds(
                    partitions.stream().map(TopicPartition::partition).toList());
            for (TopicPartition partition : partitions) {
                long end = ends.getOrDefault(partition.partition(), 0L);
                long from = Math.max(starts.getOrDefault(partition, 0L), end - Math.max(1, TASKS / partitions.size()));
                log.start(List.of(new Span(partition.partition(), from, end)), Wanted.ALL);
                tasks += readShare(log, BYTES / partitions.size(), keys);
            }
        }
        return new KeySample(partitions.size(), tasks, keys);
    }

    private static int readShare(LogReader log, long bytes, Map<HashedKey, SortedMap<Integer, Long>> keys) {
        int tasks = 0;
        long left = bytes;
        ConsumerRecord<byte[], byte[]> task;
        while (left > 0 && (task = log.next()) != null) {
            tasks++;
            left -= (long) task.serializedKeySize() + task.serializedValueSize();
            if (task.key() != null) {
                keys.computeIfAbsent(HashedKey.of(task.key()), key -> new TreeMap<>())
                        .put(task.partition(), task.offset());
            }
        }
        return tasks;
    }
}
