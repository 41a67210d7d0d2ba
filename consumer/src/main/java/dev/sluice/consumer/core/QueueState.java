package dev.sluice.consumer.core;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.TreeMap;

/**
 * One queue within a worker: its partitions, which take turns, and the buffer that they share.
 *
 * <p>Any partition may read while the buffer is under 3/8 full. Up to 6/8, only those below an equal share of 3/8 may.
 * The rest is kept for retries and parked keys, so that a backlog cannot shut them out.
 */
public final class QueueState {
    final Limits limits;
    final int ordering;
    final Signals signals;
    final Buffer buffer = new Buffer();
    final Map<Integer, Partition> partitions = new TreeMap<>();
    final PriorityQueue<Lane> sleepers = new PriorityQueue<>(Comparator.comparingLong(lane -> lane.due));
    private final ArrayDeque<Partition> round = new ArrayDeque<>();

    int parkedSpans;
    boolean anyRefused;
    private long leasedUntil = Long.MIN_VALUE;

    QueueState(Limits limits, int ordering, Signals signals) {
        this.limits = limits;
        this.ordering = ordering;
        this.signals = signals;
    }

    /** The group is known to count this worker as a member until then. No task starts later. */
    public void lease(long until) {
        leasedUntil = Math.max(leasedUntil, until);
    }

    public boolean isLeased(long now) {
        return now < leasedUntil;
    }

    public Collection<Partition> partitions() {
        return Collections.unmodifiableCollection(partitions.values());
    }

    public int bufferedTasks() {
        return buffer.jobs;
    }

    public long bufferedBytes() {
        return buffer.bytes;
    }

    public int sleeping() {
        return sleepers.size();
    }

    public int parkedSpans() {
        return parkedSpans;
    }

    public boolean isParkingFull() {
        return parkedSpans >= limits.parkedSpans();
    }

    boolean hasRoomFor(Partition partition) {
        return !isParkingFull()
                && (buffer.isBelow(limits, 3, 1)
                        || (buffer.isBelow(limits, 6, 1) && partition.buffer.isBelow(limits, 3, partitions.size())));
    }

    boolean hasRoomForRetries() {
        return !isParkingFull() && buffer.isBelow(limits, 7, 1);
    }

    boolean hasRoomToRefill() {
        return buffer.isBelow(limits, 8, 1);
    }

    void roomFreedIn(Partition partition) {
        // A margin below the limit, so that a reader wakes for a batch and not for each task.
        if (anyRefused && (buffer.isBelow(limits, 2, 1) || (partition.refused && hasRoomFor(partition)))) {
            anyRefused = false;
            signals.roomFreed();
        }
    }

    boolean hasReady(long now) {
        return !round.isEmpty() && isLeased(now);
    }

    void offer(Partition partition) {
        if (!partition.inRound && partition.claimed && !partition.closed && !partition.ready.isEmpty()) {
            partition.inRound = true;
            round.addLast(partition);
        }
    }

    Lane nextReady() {
        Partition partition = round.removeFirst();
        Lane lane = partition.ready.removeFirst();
        partition.inRound = false;
        offer(partition);
        return lane;
    }

    void close(Partition partition) {
        partition.closed = true;
        partition.inRound = false;
        round.remove(partition);
    }

    void drop(Partition partition) {
        partition.dropped = true;
        partitions.remove(partition.number);
        sleepers.removeIf(lane -> lane.partition == partition);
        buffer.add(-partition.buffer.jobs, -partition.buffer.bytes);
        parkedSpans -= partition.parking.spans;
    }

    /** Returns when the next sleeper is due. */
    long tick(long now) {
        while (!sleepers.isEmpty() && sleepers.element().due <= now) {
            Lane lane = sleepers.remove();
            lane.due = 0;
            lane.partition.version++;
            lane.partition.place(lane, now);
        }
        for (Partition partition : partitions.values()) {
            partition.tick(now);
        }
        return sleepers.isEmpty() ? Long.MAX_VALUE : sleepers.element().due;
    }
}
