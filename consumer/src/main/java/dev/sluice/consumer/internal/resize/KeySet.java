package dev.sluice.consumer.internal.resize;

import java.util.Arrays;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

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

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof KeySet set && Arrays.equals(sorted, set.sorted);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(sorted);
    }
}
