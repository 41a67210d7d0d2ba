package dev.sluice.consumer.internal.resize;

import dev.sluice.common.internal.checkpoint.Checkpoint.Range;
import dev.sluice.consumer.internal.schedule.Log;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/**
 * The keys of the unfinished tasks in one log of a parent partition. A checkpoint names most tasks by offset alone, so
 * their keys are read from the log, and remembered while they are unfinished.
 */
final class ParentLog {
    private final Log log;
    private final int partition;

    private Ranges known = Ranges.NONE;
    private long[] offsets = {};
    private long[] keys = {};
    private KeySet set = new KeySet(LongStream.empty());

    ParentLog(Log log, int partition) {
        this.log = log;
        this.partition = partition;
    }

    /** Reads only the offsets that it did not have last time. */
    KeySet keysAt(Ranges unfinished, ResizedQueue queue) {
        if (unfinished.equals(known)) {
            return set;
        }
        LongStream.Builder nextOffsets = LongStream.builder();
        LongStream.Builder nextKeys = LongStream.builder();
        ResizedQueue.KeySink keep = (offset, key) -> {
            nextOffsets.add(offset);
            nextKeys.add(key);
        };
        for (int i = 0; i < offsets.length; i++) {
            if (unfinished.contains(offsets[i])) {
                keep.accept(offsets[i], keys[i]);
            }
        }
        List<Range> unread = unfinished.without(known).list();
        if (!unread.isEmpty()) {
            queue.readKeys(log, partition, unread, keep);
        }
        known = unfinished;
        offsets = nextOffsets.build().toArray();
        keys = nextKeys.build().toArray();
        set = new KeySet(Arrays.stream(keys));
        return set;
    }
}
