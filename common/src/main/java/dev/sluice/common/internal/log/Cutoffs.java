package dev.sluice.common.internal.log;

import dev.sluice.common.internal.wire.Cutoff;
import java.util.List;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;

/**
 * The cutoffs of a fleet's cancellations, in bounded memory. Past its budget it merges the older ones that lie closest
 * together, which leaves in doubt only the tasks that were stored between them. One thread adds, and any may read.
 */
final class Cutoffs {
    static final long BUDGET_BYTES = 16 << 20;

    /** Each stands for the numbers from its own up to the next. */
    private final NavigableMap<Long, Cutoff> byNumber = new ConcurrentSkipListMap<>();

    private long next;
    private long bytes;

    /** The most records that a merge may leave in doubt. */
    private long tolerance = 1;

    /** Returns the number to {@link #get} it by. */
    long add(Cutoff cutoff) {
        byNumber.put(next, cutoff);
        bytes += cutoff.bytes();
        if (bytes > BUDGET_BYTES) {
            shrink();
        }
        return next++;
    }

    Cutoff get(long number) {
        var entry = byNumber.floorEntry(number);
        return entry == null ? Cutoff.UNKNOWN : entry.getValue();
    }

    void clear() {
        byNumber.clear();
        bytes = 0;
        tolerance = 1;
    }

    long bytes() {
        return bytes;
    }

    private void shrink() {
        tolerance = Math.max(1, tolerance / 2);
        mergeNeighbours();
        while (bytes > BUDGET_BYTES * 3 / 4 && tolerance < Long.MAX_VALUE / 2) {
            tolerance *= 2;
            mergeNeighbours();
        }
    }

    /** The newest quarter stays exact, as its tasks are the likeliest to be waiting still. */
    private void mergeNeighbours() {
        List<Long> numbers = List.copyOf(byNumber.keySet());
        long kept = numbers.get(0);
        for (long number : numbers.subList(1, numbers.size() - numbers.size() / 4)) {
            Cutoff earlier = get(kept);
            Cutoff later = get(number);
            if (earlier.doubtWith(later) <= tolerance) {
                Cutoff merged = earlier.merge(later);
                // In this order, a reader never finds a cutoff that is not true of its number.
                byNumber.put(kept, merged);
                byNumber.remove(number);
                bytes += merged.bytes() - earlier.bytes() - later.bytes();
            } else {
                kept = number;
            }
        }
    }
}
