package dev.sluice.admin.internal.tracking;

import static dev.sluice.admin.internal.tracking.Digests.BLOCK_OFFSETS;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.admin.internal.tracking.Digests.Block;
import dev.sluice.admin.internal.tracking.Digests.Digest;
import dev.sluice.common.TaskStatus;
import dev.sluice.common.internal.client.Clients;
import dev.sluice.common.internal.log.LogReader;
import dev.sluice.common.internal.log.LogReader.Span;
import dev.sluice.common.internal.topics.Topics;
import dev.sluice.common.internal.wire.StatusRecords;
import java.time.Duration;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * Finds a task's standing report in one status topic. It searches the id's partition from the end in growing windows,
 * skips the blocks whose digests lack the id, and stops where the log is older than the task. Thread-safe.
 */
final class ReportFinder implements AutoCloseable {
    private static final int FIRST_WINDOW_BLOCKS = 2;
    private static final int LARGEST_WINDOW_BLOCKS = 512;
    /** How far a publisher's clock may be ahead of the workers'. */
    private static final Duration SKEW = Duration.ofMinutes(15);

    private final Clients clients;
    private final Topics topics;
    private final Digests digests;
    private Uuid topicId = Uuid.ZERO_UUID;
    private @Nullable LogReader log;

    ReportFinder(Clients clients, Topics topics, Digests digests) {
        this.clients = clients;
        this.topics = topics;
        this.digests = digests;
    }

    synchronized @Nullable TaskStatus find(TopicDescription topic, String id) {
        var partition = new TopicPartition(topic.name(), StatusRecords.partitionOf(id));
        if (partition.partition() >= topic.partitions().size()) {
            return null;
        }
        if (log == null || !topic.topicId().equals(topicId)) {
            close();
            topicId = topic.topicId();
            log = new LogReader(clients, topic.name(), LogReader.SMALL_RECORDS);
        }
        long start = topics.startOffsets(List.of(partition)).getOrDefault(partition, 0L);
        long to = topics.endOffsets(List.of(partition)).getOrDefault(partition, 0L);
        TaskStatus found = null;
        for (int blocks = FIRST_WINDOW_BLOCKS; to > start; blocks = Math.min(8 * blocks, LARGEST_WINDOW_BLOCKS)) {
            long from = Math.max(start, ((to - 1) / BLOCK_OFFSETS + 1 - blocks) * BLOCK_OFFSETS);
            Window window = new Window(new Span(partition.partition(), from, to), id.getBytes(UTF_8));
            found = fold(window.search(log), found);
            if (found != null && window.precedes(found)) {
                break;
            }
            to = from;
        }
        return found;
    }

    @Override
    public synchronized void close() {
        if (log != null) {
            log.close();
            log = null;
        }
    }

    private static @Nullable TaskStatus fold(@Nullable TaskStatus earlier, @Nullable TaskStatus later) {
        return earlier == null || (later != null && later.supersedes(earlier)) ? later : earlier;
    }

    /** Consecutive blocks, indexed from 0. */
    private final class Window {
        private final Span span;
        private final byte[] key;
        private final long firstBlock;
        private final Digest[] blocks;
        private final BitSet undigested = new BitSet();
        private final BitSet toRead = new BitSet();

        Window(Span span, byte[] key) {
            this.span = span;
            this.key = key;
            firstBlock = span.from() / BLOCK_OFFSETS;
            blocks = new Digest[indexOf(span.to() - 1) + 1];
            int hash = Digest.hash(key);
            for (int i = 0; i < blocks.length; i++) {
                Digest known = digests.get(block(i));
                blocks[i] = known == null ? new Digest() : known;
                undigested.set(i, known == null);
                toRead.set(i, known == null || known.mayHold(hash));
            }
        }

        @Nullable
        TaskStatus search(LogReader reader) {
            TaskStatus found = null;
            reader.start(List.of(span), (partition, from) -> nextToRead(from));
            for (var record = reader.next(); record != null; record = reader.next()) {
                int index = indexOf(record.offset());
                if (record.key() != null && undigested.get(index)) {
                    blocks[index].add(Digest.hash(record.key()), record.timestamp());
                }
                if (Arrays.equals(record.key(), key)) {
                    found = fold(found, StatusRecords.read(record).orElse(null));
                }
            }
            // The log's last block is still growing.
            undigested.stream()
                    .filter(i -> offsetOf(i + 1) <= span.to())
                    .forEach(i -> digests.put(block(i), blocks[i]));
            return found;
        }

        /** Whether its first block was complete before the task was published. */
        boolean precedes(TaskStatus task) {
            return blocks[0].latest() < task.sent().minus(SKEW).toEpochMilli();
        }

        private long nextToRead(long from) {
            int next = from >= span.to() ? -1 : toRead.nextSetBit(indexOf(from));
            return Math.max(from, next < 0 ? span.to() : offsetOf(next));
        }

        private Block block(int index) {
            return new Block(topicId, span.partition(), firstBlock + index);
        }

        private int indexOf(long offset) {
            return (int) (offset / BLOCK_OFFSETS - firstBlock);
        }

        private long offsetOf(int index) {
            return (firstBlock + index) * BLOCK_OFFSETS;
        }
    }
}
