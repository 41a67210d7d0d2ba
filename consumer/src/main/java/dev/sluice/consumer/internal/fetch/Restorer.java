package dev.sluice.consumer.internal.fetch;

import static dev.sluice.common.internal.client.Clients.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.sluice.common.Fleet;
import dev.sluice.common.SluiceException;
import dev.sluice.common.internal.checkpoint.Checkpoint;
import dev.sluice.common.internal.checkpoint.Checkpoint.Marks;
import dev.sluice.common.internal.checkpoint.CheckpointCodec;
import dev.sluice.common.internal.checkpoint.CommitNote;
import dev.sluice.common.internal.wire.Control;
import dev.sluice.consumer.internal.schedule.Checkpoints;
import dev.sluice.consumer.internal.schedule.Log;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One look at where some partitions should resume: finds their checkpoints, and keeps of each only what still holds for
 * the logs as they are now. Any doubt resolves to running tasks again. Its calls block.
 */
final class Restorer implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofSeconds(20);
    private static final Logger LOG = LoggerFactory.getLogger(Restorer.class);

    private final Shared shared;
    private final Fleet fleet;
    private final TopicWatch.Identity topics;
    private final Map<TopicPartition, OffsetAndMetadata> commits;
    private final Map<TopicPartition, Long> starts;
    private final Map<TopicPartition, ListOffsetsResultInfo> ends;
    private @Nullable Consumer<byte[], byte[]> reader;
    private @Nullable Map<String, byte[]> bookmarks;

    Restorer(Shared shared, Fleet fleet, TopicWatch.Identity topics, Collection<Integer> partitions) {
        this.shared = shared;
        this.fleet = fleet;
        this.topics = topics;
        List<TopicPartition> logs = new ArrayList<>();
        for (Log log : Log.values()) {
            partitions.forEach(number -> logs.add(TopicWatch.locate(fleet, log, number)));
        }
        // Commits first: nothing committed can then be past an end that is read later.
        commits = new HashMap<>(await(
                "read the offsets of group " + fleet.group(),
                shared.admin().listConsumerGroupOffsets(fleet.group()).partitionsToOffsetAndMetadata()));
        var latest = shared.admin()
                .listOffsets(logs.stream().collect(Collectors.toMap(log -> log, log -> OffsetSpec.latest())));
        starts = shared.topics().startOffsets(logs);
        ends = await("read the offsets of queue " + fleet.queue(), latest.all());
    }

    static byte[] stateKey(int partition) {
        return ("checkpoint/" + partition).getBytes(UTF_8);
    }

    /** From what the group has committed, or else from the fleet's bookmark. */
    Checkpoint restore(int partition) {
        OffsetAndMetadata commit = commits.get(TopicWatch.locate(fleet, Log.QUEUE, partition));
        Optional<CommitNote> note = commit == null ? bookmark(partition) : CheckpointCodec.noteOf(commit);
        if (note.isEmpty()) {
            return verify(
                    partition,
                    Checkpoints.startingAt(committed(Log.QUEUE, partition), committed(Log.READY, partition)));
        }
        if (note.get() instanceof CommitNote.Pointer pointer) {
            return verify(partition, load(partition, pointer).orElseGet(() -> withoutDetail(partition, pointer)));
        }
        return verify(partition, ((CommitNote.Inline) note.get()).checkpoint());
    }

    /** The checkpoint, less whatever it says of a log that has been replaced or truncated. */
    Checkpoint verify(int partition, Checkpoint checkpoint) {
        Checkpoint verified = checkpoint;
        for (Log log : Log.values()) {
            TopicPartition where = TopicWatch.locate(fleet, log, partition);
            Marks marks = log == Log.QUEUE
                    ? checkpoint.summary().queue()
                    : checkpoint.summary().ready();
            OptionalLong restart = restartAt(where, topics.of(log), marks);
            if (restart.isPresent()) {
                LOG.warn(
                        "{} is not the log that was read before: it was made again or truncated; resuming at offset {}",
                        where,
                        restart.getAsLong());
                verified = Checkpoints.restart(verified, log, Checkpoints.from(topics.of(log), restart.getAsLong()));
            }
        }
        return verified;
    }

    @Override
    public void close() {
        if (reader != null) {
            reader.close();
        }
    }

    private Marks committed(Log log, int partition) {
        TopicPartition where = TopicWatch.locate(fleet, log, partition);
        OffsetAndMetadata commit = commits.get(where);
        return Checkpoints.from(topics.of(log), commit != null ? commit.offset() : requireNonNull(starts.get(where)));
    }

    private OptionalLong restartAt(TopicPartition where, long topic, Marks marks) {
        long start = requireNonNull(starts.get(where));
        ListOffsetsResultInfo end = requireNonNull(ends.get(where));
        if (marks.topic() != topic) {
            return OptionalLong.of(start);
        }
        if (marks.epoch() >= 0 && marks.epoch() < end.leaderEpoch().orElse(-1) && marks.high() > start) {
            try {
                // Given an epoch, the client asks the new leader where that epoch ended.
                readerAt(where, new OffsetAndMetadata(marks.high(), Optional.of(marks.epoch()), ""))
                        .position(where, TIMEOUT);
            } catch (LogTruncationException e) {
                OffsetAndMetadata diverged = e.divergentOffsets().get(where);
                return OptionalLong.of(diverged == null ? start : Math.min(marks.base(), diverged.offset()));
            }
        }
        return marks.high() > end.offset() ? OptionalLong.of(start) : OptionalLong.empty();
    }

    private Optional<CommitNote> bookmark(int partition) {
        if (bookmarks == null) {
            Map<String, byte[]> found = new HashMap<>();
            readState(0, record -> {
                String key = record.key() == null ? "" : new String(record.key(), UTF_8);
                if (key.startsWith(Bookmarks.PREFIX)) {
                    found.put(key, record.value());
                }
                return true;
            });
            bookmarks = found;
        }
        Optional<CommitNote> note = decode(bookmarks.get(Bookmarks.PREFIX + partition));
        if (note.isPresent()) {
            LOG.info(
                    "group {} has no offset for {}-{}; resuming from its bookmark in topic {}",
                    fleet.group(),
                    fleet.queue(),
                    partition,
                    fleet.stateTopic());
        }
        return note;
    }

    /** Compaction may have replaced the record with a later checkpoint, which is as true. */
    private Optional<Checkpoint> load(int partition, CommitNote.Pointer pointer) {
        List<byte[]> found = new ArrayList<>();
        readState(pointer.stateOffset(), record -> {
            if (Arrays.equals(record.key(), stateKey(partition)) && record.value() != null) {
                found.add(record.value());
            }
            return found.isEmpty();
        });
        return found.stream()
                .findFirst()
                .flatMap(Restorer::decode)
                .filter(CommitNote.Inline.class::isInstance)
                .map(note -> ((CommitNote.Inline) note).checkpoint());
    }

    /** Reads the state topic's checkpoints from an offset to their end, or until the visitor returns false. */
    private void readState(long from, Predicate<ConsumerRecord<byte[], byte[]>> visitor) {
        if (shared.topics().describe(fleet.stateTopic()).isEmpty()) {
            return;
        }
        TopicPartition state = new TopicPartition(fleet.stateTopic(), Control.RECORDS_PARTITION);
        long end = requireNonNull(shared.topics().endOffsets(List.of(state)).get(state));
        if (from >= end) {
            return;
        }
        Consumer<byte[], byte[]> consumer = readerAt(state, new OffsetAndMetadata(from));
        long deadline = shared.clock().millis() + TIMEOUT.toMillis();
        try {
            while (consumer.position(state, TIMEOUT) < end) {
                if (shared.clock().millis() > deadline) {
                    throw new SluiceException("cannot read topic " + fleet.stateTopic() + ": timed out");
                }
                for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(100))) {
                    deadline = shared.clock().millis() + TIMEOUT.toMillis();
                    if (!visitor.test(record)) {
                        return;
                    }
                }
            }
        } catch (OffsetOutOfRangeException e) {
            LOG.debug("topic {} no longer has offset {}", fleet.stateTopic(), from);
        }
    }

    private static Optional<CommitNote> decode(byte @Nullable [] note) {
        return note == null ? Optional.empty() : CheckpointCodec.decode(new String(note, UTF_8));
    }

    private Checkpoint withoutDetail(int partition, CommitNote.Pointer pointer) {
        LOG.warn(
                "the checkpoint of {}-{} is gone from topic {}; finished tasks after the committed offset will run again",
                fleet.queue(),
                partition,
                fleet.stateTopic());
        Marks queue = pointer.summary().queue();
        Marks ready = pointer.summary().ready();
        return Checkpoints.startingAt(
                Checkpoints.from(queue.topic(), queue.base()), Checkpoints.from(ready.topic(), ready.base()));
    }

    private Consumer<byte[], byte[]> readerAt(TopicPartition where, OffsetAndMetadata position) {
        if (reader == null) {
            reader = ClientSettings.restorer(shared.clients(), fleet);
        }
        reader.assign(List.of(where));
        // The client can check an epoch only once it knows the partition's leader.
        var unused = reader.partitionsFor(where.topic(), TIMEOUT);
        reader.seek(where, position);
        return reader;
    }
}
