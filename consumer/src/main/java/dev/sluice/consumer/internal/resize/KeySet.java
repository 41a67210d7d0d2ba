package dev.sluice.consumer.internal.resize;

import java.util.Arrays;
import java.util.stream.LongStream;

/** An immutable set of key hashes, in eight bytes each. */
final class KeySet {
    private final long[] sorted;

    KeySet(LongStream keys) {
        sorted = keys.toArray();
        Arrays.sort(sorted);
    }

    boolean contains(long key) {
        return Arrays.binarySearch(sorted, key) >= 0;
    }
}
