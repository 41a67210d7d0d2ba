package dev.sluice.consumer.internal.commit;

import dev.sluice.common.Fleet;
import dev.sluice.common.internal.checkpoint.Checkpoint;
import dev.sluice.common.internal.checkpoint.Checkpoint.Marks;
import dev.sluice.common.internal.checkpoint.CheckpointCodec;
import dev.sluice.common.internal.checkpoint.CommitNote;
import dev.sluice.consumer.internal.schedule.Checkpoints;
import dev.sluice.consumer.internal.schedule.Log;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds where a partition should resume: its checkpoint, less whatever no longer holds for the logs as they are now.
 * Any doubt resolves to running tasks again.
 */
final class Restorer {
    private static final Logger LOG = LoggerFactory.getLogger(Restorer.class);

    private final Fleet fleet;
    private final StoredPositions stored;

    Restorer(Fleet fleet, StoredPositions stored) {
        this.fleet = fleet;
        this.stored = stored;
    }

    /** About how many keys restoring it would park, without reading a large checkpoint. */
    long waitingKeys(int partition) {
        OffsetAndMetadata commit = stored.commit(TopicIds.locate(fleet, Log.QUEUE, partition));
        return (commit == null ? stored.bookmark(partition) : CheckpointCodec.noteOf(commit))
                .map(note -> Math.max(
                        note.summary().retrying(), note.summary().load().parkedKeys()))
                .orElse(0);
    }

    /** From what the group has committed, or else from the fleet's bookmark. */
    Checkpoint restore(int partition) {
        OffsetAndMetadata commit = stored.commit(TopicIds.locate(fleet, Log.QUEUE, partition));
        Optional<CommitNote> note = commit == null ? bookmark(partition) : CheckpointCodec.noteOf(commit);
        if (note.isEmpty()) {
            return verify(
                    partition,
                    Checkpoints.startingAt(committed(Log.QUEUE, partition), committed(Log.READY, partition)));
        }
        if (note.get() instanceof CommitNote.Pointer pointer) {
            return verify(
                    partition,
                    stored.checkpointFrom(partition, pointer.stateOffset())
                            .orElseGet(() -> withoutDetail(partition, pointer)));
        }
        return verify(partition, ((CommitNote.Inline) note.get()).checkpoint());
    }

    /** The checkpoint, less whatever it says of a log that has been replaced or truncated. */
    Checkpoint verify(int partition, Checkpoint checkpoint) {
        Checkpoint verified = checkpoint;
        for (Log log : Log.values()) {
            TopicPartition where = TopicIds.locate(fleet, log, partition);
            Marks marks = log == Log.QUEUE
                    ? checkpoint.summary().queue()
                    : checkpoint.summary().ready();
            long topic = stored.topicIds().of(log);
            OptionalLong restart = restartAt(where, topic, marks);
            if (restart.isPresent()) {
                LOG.warn(
                        "{} is not the log that was read before: it was made again or truncated; resuming at offset {}",
                        where,
                        restart.getAsLong());
                verified = Checkpoints.restart(verified, log, Checkpoints.from(topic, restart.getAsLong()));
            }
        }
        return verified;
    }

    private Marks committed(Log log, int partition) {
        TopicPartition where = TopicIds.locate(fleet, log, partition);
        OffsetAndMetadata commit = stored.commit(where);
        return Checkpoints.from(
                stored.topicIds().of(log),
                commit != null ? commit.offset() : stored.extent(where).start());
    }

    private OptionalLong restartAt(TopicPartition where, long topic, Marks marks) {
        StoredPositions.Extent log = stored.extent(where);
        if (marks.topic() != topic) {
            return OptionalLong.of(log.start());
        }
        if (marks.epoch() >= 0 && marks.epoch() < log.epoch() && marks.high() > log.start()) {
            OptionalLong diverged = stored.divergence(where, marks);
            if (diverged.isPresent()) {
                return OptionalLong.of(Math.min(marks.base(), diverged.getAsLong()));
            }
        }
        return marks.high() > log.end() ? OptionalLong.of(log.start()) : OptionalLong.empty();
    }

    private Optional<CommitNote> bookmark(int partition) {
        Optional<CommitNote> note = stored.bookmark(partition);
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
}
