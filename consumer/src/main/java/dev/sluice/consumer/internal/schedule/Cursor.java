package dev.sluice.consumer.internal.schedule;

import dev.sluice.common.internal.checkpoint.Checkpoint.Marks;
import dev.sluice.common.internal.checkpoint.Checkpoint.Range;
import java.util.ArrayDeque;
import java.util.List;

/** How far one log has been read, and which offsets an earlier owner left unfinished below that. */
final class Cursor {
    final long topic;
    /** Inherited unfinished offsets that have not been read again yet. All are below {@link #high}. */
    final ArrayDeque<Range> inherited;

    /**
     * Below this, tasks may have run under other ordering settings, so a key can have finished tasks between its
     * unfinished ones.
     */
    final long mixedBelow;

    long inheritedTasks;
    long high;
    int epoch;
    /** How many of this log's jobs are in memory. */
    int jobs;

    Cursor(Marks marks, List<Range> unfinished, boolean mixed) {
        mixedBelow = mixed ? marks.high() : 0;
        topic = marks.topic();
        high = marks.high();
        epoch = marks.epoch();
        inherited = new ArrayDeque<>(unfinished);
        inheritedTasks = unfinished.stream().mapToLong(r -> r.to() - r.from()).sum();
    }

    /** The next offset of interest. */
    long position() {
        return inherited.isEmpty() ? high : inherited.getFirst().from();
    }

    /** Moves past a record, and tells whether it still has to run. */
    boolean accept(long offset) {
        passTo(offset);
        boolean wanted = offset == position();
        passTo(offset + 1);
        return wanted;
    }

    /** The log has nothing more below this offset. */
    void passTo(long offset) {
        while (!inherited.isEmpty() && inherited.getFirst().from() < offset) {
            Range range = inherited.removeFirst();
            inheritedTasks -= Math.min(offset, range.to()) - range.from();
            if (offset < range.to()) {
                inherited.addFirst(new Range(offset, range.to()));
            }
        }
        high = Math.max(high, offset);
    }
}
