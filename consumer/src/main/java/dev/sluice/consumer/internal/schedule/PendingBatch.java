package dev.sluice.consumer.internal.schedule;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** The lanes that have passed one {@link Gate} and wait to start as a batch. They hold no slot. */
final class PendingBatch {
    private final int size;
    private final long lingerMillis;
    private final List<Lane> lanes = new ArrayList<>();

    /** When the linger time is over. */
    long due = Long.MAX_VALUE;
    /** Whether one of the lanes has more tasks, which lingering only holds up. */
    private boolean hasFollowers;

    PendingBatch(int size, long lingerMillis) {
        this.size = size;
        this.lingerMillis = lingerMillis;
    }

    void add(Lane lane, long now) {
        lane.gather();
        lanes.add(lane);
        due = Math.min(due, now + lingerMillis);
        hasFollowers |= lane.size > 1 || lane.parked != null;
    }

    /** Whether it should start, given its gate's limit and whether its queue has more tasks that could join. */
    boolean isDue(int limit, boolean moreReady, long now) {
        return !lanes.isEmpty()
                && (lanes.size() >= Math.min(size, limit) || now >= due || (hasFollowers && !moreReady));
    }

    List<Lane> takeBatch() {
        return take(Math.min(lanes.size(), size));
    }

    List<Lane> takeAll() {
        return take(lanes.size());
    }

    void removeIf(Predicate<Lane> which) {
        lanes.removeIf(which);
        resetIfEmpty();
    }

    private List<Lane> take(int count) {
        List<Lane> front = lanes.subList(0, count);
        List<Lane> taken = List.copyOf(front);
        front.clear();
        resetIfEmpty();
        return taken;
    }

    private void resetIfEmpty() {
        if (lanes.isEmpty()) {
            due = Long.MAX_VALUE;
            hasFollowers = false;
        }
    }
}
