package dev.sluice.admin.status;

import dev.sluice.admin.status.FleetOffsets.Log;
import dev.sluice.common.checkpoint.Checkpoint.Marks;
import dev.sluice.common.checkpoint.Checkpoint.Summary;
import dev.sluice.common.checkpoint.CheckpointCodec;
import dev.sluice.common.checkpoint.CommitNote;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * One partition's unfinished tasks, worked out from its offsets and the note in its commit.
 *
 * @param oldestMillis the timestamp of the oldest ready task if the note has it, else 0
 * @param heads the offsets at which to look for an older one
 */
record Backlog(long ready, long running, long retrying, long oldestMillis, Map<TopicPartition, Long> heads) {

    static Backlog of(Log queue, @Nullable Log returned, boolean owned) {
        Summary note = noteOf(queue);
        Map<TopicPartition, Long> heads = new HashMap<>();
        long unread = unread(queue, note == null ? null : note.queue(), heads);
        if (returned != null) {
            unread += unread(returned, note == null ? null : note.ready(), heads);
        }
        if (note == null) {
            return new Backlog(unread, 0, 0, 0, heads);
        }
        if (note.oldestReadyMillis() != 0) {
            heads.clear();
        }
        if (!owned && note.running() > 0) {
            // What was running is ready again, and it is the oldest there is.
            unread(queue, null, heads);
            if (returned != null) {
                unread(returned, null, heads);
            }
        }
        long running = owned ? note.running() : 0;
        long buffered = Math.max(0, note.unfinished() - running - note.retrying());
        return new Backlog(unread + buffered, running, note.retrying(), note.oldestReadyMillis(), heads);
    }

    /** Counts the records from the high mark on, or with no usable mark from the commit, and notes the first. */
    private static long unread(Log log, @Nullable Marks marks, Map<TopicPartition, Long> heads) {
        long from = marks != null && describes(marks, log) ? log.resumeAt(marks.high()) : log.committed();
        if (from < log.end()) {
            heads.put(log.partition(), from);
        }
        return log.end() - from;
    }

    private static @Nullable Summary noteOf(Log queue) {
        return Optional.ofNullable(queue.commit())
                .flatMap(CheckpointCodec::noteOf)
                .map(CommitNote::summary)
                .filter(note -> describes(note.queue(), queue))
                .orElse(null);
    }

    private static boolean describes(Marks marks, Log log) {
        return marks.topic() == log.topic() && marks.high() <= log.end();
    }
}
