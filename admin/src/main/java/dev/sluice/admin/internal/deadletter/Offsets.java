package dev.sluice.admin.internal.deadletter;

import java.util.BitSet;
import java.util.Collections;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/** A set of one topic's offsets, at about a bit each however they are scattered. Not thread-safe. */
final class Offsets {
    /** What {@link #nextIn} returns past the last member. */
    static final long NONE = Long.MAX_VALUE;

    private static final int PAGE = 4096;

    /** By partition, and then by each page's first offset. */
    private final Map<Integer, NavigableMap<Long, BitSet>> pages = new TreeMap<>();

    void add(int partition, long offset) {
        page(partition, pageOf(offset)).set((int) (offset % PAGE));
    }

    void addAll(Offsets more) {
        more.pages.forEach((partition, theirs) ->
                theirs.forEach((first, bits) -> page(partition, first).or(bits)));
    }

    boolean contains(int partition, long offset) {
        BitSet bits = pagesOf(partition).get(pageOf(offset));
        return bits != null && bits.get((int) (offset % PAGE));
    }

    boolean isEmpty() {
        return pages.isEmpty();
    }

    /** In order. */
    Set<Integer> partitions() {
        return pages.keySet();
    }

    /** The lowest member that is at least {@code from}, or {@link #NONE}. */
    long nextIn(int partition, long from) {
        for (var page : pagesOf(partition).tailMap(pageOf(from), true).entrySet()) {
            int bit = page.getValue().nextSetBit((int) Math.max(0, from - page.getKey()));
            if (bit >= 0) {
                return page.getKey() + bit;
            }
        }
        return NONE;
    }

    /** The lowest offset that is at least {@code from} and not a member. */
    long nextOut(int partition, long from) {
        long at = from;
        while (true) {
            long first = pageOf(at);
            BitSet bits = pagesOf(partition).get(first);
            at = bits == null ? at : first + bits.nextClearBit((int) (at - first));
            if (at < first + PAGE) {
                return at;
            }
        }
    }

    /** Members from {@code from} up to but excluding {@code to}. */
    long count(int partition, long from, long to) {
        long count = 0;
        for (var page :
                pagesOf(partition).subMap(pageOf(from), Math.max(from, to)).entrySet()) {
            int low = (int) Math.max(0, from - page.getKey());
            int high = (int) Math.min(PAGE, Math.max(from, to) - page.getKey());
            count += page.getValue().get(low, high).cardinality();
        }
        return count;
    }

    /** The highest member of each partition. */
    Map<Integer, Long> highest() {
        Map<Integer, Long> highest = new TreeMap<>();
        pages.forEach((partition, mine) -> highest.put(
                partition, mine.lastKey() + mine.lastEntry().getValue().length() - 1));
        return highest;
    }

    private static long pageOf(long offset) {
        return offset - offset % PAGE;
    }

    private NavigableMap<Long, BitSet> pagesOf(int partition) {
        return pages.getOrDefault(partition, Collections.emptyNavigableMap());
    }

    private BitSet page(int partition, long first) {
        return pages.computeIfAbsent(partition, p -> new TreeMap<>()).computeIfAbsent(first, f -> new BitSet());
    }
}
