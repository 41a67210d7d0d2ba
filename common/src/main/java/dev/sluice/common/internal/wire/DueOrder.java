package dev.sluice.common.internal.wire;

import java.time.Instant;

/**
 * A delayed task's place in the order of release: by due time, and then as published. Of two tasks that are due
 * together, the one published first had longer to go, so it entered a higher rung, or the same rung earlier.
 *
 * @param partition with {@code offset}, where the task entered the delay topic, or for a retry the queue
 * @param checksum of its id, key and payload, so that only copies of one task have equal places
 */
public record DueOrder(Instant due, int partition, long offset, int checksum) implements Comparable<DueOrder> {

    /** Rounded up, so that no task is early. */
    public long dueMillis() {
        return due.getEpochSecond() * 1_000 + (due.getNano() + 999_999) / 1_000_000;
    }

    public boolean isBefore(DueOrder other) {
        return compareTo(other) < 0;
    }

    @Override
    public int compareTo(DueOrder other) {
        int order = due.compareTo(other.due);
        order = order != 0 ? order : Integer.compare(other.partition, partition);
        order = order != 0 ? order : Long.compare(offset, other.offset);
        return order != 0 ? order : Integer.compare(checksum, other.checksum);
    }
}
