package dev.sluice.admin.internal.status;

import dev.sluice.admin.internal.status.FleetOffsets.Log;
import dev.sluice.admin.internal.status.TaskLookup.Location;
import dev.sluice.common.internal.checkpoint.Checkpoint.Load;
import dev.sluice.common.internal.checkpoint.Checkpoint.Marks;
import dev.sluice.common.internal.checkpoint.Checkpoint.Summary;
import dev.sluice.common.internal.checkpoint.CheckpointCodec;
import dev.sluice.common.internal.checkpoint.CommitNote;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One partition's unfinished tasks, worked out from its offsets and the note in its commit.
 *
 * @param buffered those of the ready tasks that have been read
 * @param oldestMillis the timestamp of the oldest ready task if the note has it, else 0
 * @param firstUnread where to look for an older one
 * @param holding where the task is that was read and keeps the commit from moving on
 */
record Backlog(
        long ready,
        long buffered,
        long running,
        long retrying,
        long oldestMillis,
        List<Location> firstUnread,
        @Nullable Location holding,
        Load load) {

    static Backlog of(Log queue, @Nullable Log returned, boolean owned) {
        Summary note = noteOf(queue);
        List<Location> firstUnread = new ArrayList<>();
        long unread = unread(queue, note == null ? null : note.queue(), firstUnread);
        if (returned != null) {
            unread += unread(returned, note == null ? null : note.ready(), firstUnread);
        }
        if (note == null) {
            return new Backlog(unread, 0, 0, 0, 0, firstUnread, null, Load.NONE);
        }
        if (note.oldestReadyMillis() != 0) {
            firstUnread.clear();
        }
        if (!owned && note.running() > 0) {
            // What was running is ready again, and it is the oldest there is.
            unread(queue, null, firstUnread);
            if (returned != null) {
                unread(returned, null, firstUnread);
            }
        }
        long running = owned ? note.running() : 0;
        long buffered = Math.max(0, note.unfinished() - running - note.retrying());
        return new Backlog(
                unread + buffered,
                buffered,
                running,
                note.retrying(),
                note.oldestReadyMillis(),
                firstUnread,
                holding(queue, note.queue())
                        .or(() -> holding(returned, note.ready()))
                        .orElse(null),
                // A worker that has left is not pausing anything, but its parked keys are in the checkpoint.
                owned ? note.load() : new Load(0, note.load().parkedKeys(), null));
    }

    /** Cuts former owners' reports down to the tasks that the commit leaves for them, as it may be the older. */
    Map<String, Long> finishing(Map<String, Long> reported) {
        Map<String, Long> finishing = new HashMap<>();
        long left = buffered;
        for (Map.Entry<String, Long> worker : reported.entrySet()) {
            long tasks = Math.min(left, worker.getValue());
            if (tasks > 0) {
                finishing.put(worker.getKey(), tasks);
                left -= tasks;
            }
        }
        return finishing;
    }

    /** Counts the records from the high mark on, or with no usable mark from the commit, and notes the first. */
    private static long unread(Log log, @Nullable Marks marks, List<Location> firstUnread) {
        long from = marks != null && describes(marks, log) ? log.resumeAt(marks.high()) : log.committed();
        if (from < log.end()) {
            firstUnread.add(new Location(log.partition(), from));
        }
        return log.end() - from;
    }

    private static Optional<Location> holding(@Nullable Log log, Marks marks) {
        return log != null && describes(marks, log) && log.committed() < marks.high()
                ? Optional.of(new Location(log.partition(), log.committed()))
                : Optional.empty();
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
