package dev.sluice.consumer.internal.schedule;

import dev.sluice.common.PauseReason;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * One queue within a worker: its partitions, which take turns, and the buffer that they share.
 *
 * <p>Any partition may read while the buffer is under 3/8 full. Up to 6/8, only those below an equal share of 3/8 may.
 * The rest is kept for retries and parked keys, so that a backlog cannot shut them out. Reading also stops
 * once plenty of lanes are ready, since more would only fall out of the processor's cache.
 */
public final class QueueState {
    private static final long STRIDE_OF_WEIGHT_ONE = 1 << 20;

    private static final int PLENTY = 8_192;

    final Limits limits;
    final int ordering;
    final Signals signals;
    final Buffer buffer = new Buffer();
    final Map<Integer, Partition> partitions = new TreeMap<>();
    final PriorityQueue<Lane> sleepers = new PriorityQueue<>(Comparator.comparingLong(lane -> lane.due));
    private final ArrayDeque<Partition> round = new ArrayDeque<>();

    private final List<Gate> gates = new ArrayList<>();
    private final List<Gate> batchGates = new ArrayList<>();
    /** The size of the worker's pool. */
    final int concurrency;

    int priority;
    /** How far {@link #turn} moves with each start. */
    private long stride = STRIDE_OF_WEIGHT_ONE;
    /** Among queues of one priority, the lowest goes next. */
    long turn;

    private @Nullable Throttle throttle;
    private boolean throttled;
    private boolean paused;

    private final int plenty;

    /** Whether new tasks may take their partition's {@link Express} lane. */
    boolean quick;

    int expressJobs;

    int readyLanes;
    int parkedSpans;
    boolean anyRefused;
    private long leasedUntil = Long.MIN_VALUE;

    QueueState(Limits limits, int ordering, Signals signals, int concurrency) {
        this.concurrency = concurrency;
        this.plenty = Math.max(PLENTY, concurrency / 2);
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

    public void rank(int priority, int weight) {
        this.priority = priority;
        this.stride = STRIDE_OF_WEIGHT_ONE / weight;
    }

    public void throttle(@Nullable Throttle throttle) {
        this.throttle = throttle;
    }

    /** While paused, no task starts. */
    public void pause(boolean paused) {
        this.paused = paused;
    }

    /** A gate for {@link Job#gate} to name. A batch size of 1 means no batches. */
    public Gate addGate(int limit, int batchSize, long lingerMillis) {
        Gate gate = new Gate(limit, batchSize, lingerMillis);
        gates.add(gate);
        if (gate.batches) {
            batchGates.add(gate);
        }
        return gate;
    }

    /** Ends the wait of the retries with these {@link Job#idHash} values. */
    public void wakeEarly(IntPredicate which, long now) {
        List<Lane> woken = new ArrayList<>();
        sleepers.removeIf(lane -> which.test(lane.idHash) && woken.add(lane));
        woken.forEach(lane -> wake(lane, now));
        for (Partition partition : partitions.values()) {
            for (Lane lane : partition.lanes.all()) {
                if (lane.state == Lane.State.BLOCKED && which.test(lane.idHash)) {
                    lane.due = 0;
                }
            }
        }
    }

    public int gated() {
        return gates.stream().mapToInt(Gate::waiting).sum();
    }

    /** How many keys could start a task. */
    public int readyKeys() {
        return round.stream().mapToInt(partition -> partition.ready.size()).sum();
    }

    /** Whether the pool has work for a while, so that a reader can afford to wait. */
    public boolean hasPlenty() {
        return readyLanes + expressJobs >= plenty;
    }

    /** How long the oldest task that needs only a slot has been in the queue. */
    public long longestWait(long wallNow) {
        return partitions.values().stream()
                .mapToLong(Partition::oldestReady)
                .filter(timestamp -> timestamp > 0)
                .map(timestamp -> wallNow - timestamp)
                .reduce(0, Math::max);
    }

    /** Whether some task should be starting, as far as its own state, pauses and rate limits go. */
    public boolean hasTasksDue() {
        return !paused
                && !throttled
                && partitions.values().stream().anyMatch(p -> !p.closed && (!p.ready.isEmpty() || p.wantsRefill()));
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
                && (!hasPlenty()
                        || (partition.ready.size() + partition.express.size()) * partitions.size() < plenty / 2)
                && (buffer.isBelow(limits, 3, 1)
                        || (buffer.isBelow(limits, 6, 1) && partition.buffer.isBelow(limits, 3, partitions.size())));
    }

    boolean hasRoomForRetries() {
        return !isParkingFull() && buffer.isBelow(limits, 7, 1);
    }

    boolean hasRoomToRefill() {
        return buffer.isBelow(limits, 8, 1);
    }

    /**
     * Even with parking full, tasks at a gate must make way for a parked one that holds its pass. No new task is read
     * meanwhile, so the limit is passed by a buffer at most.
     */
    boolean mayPark() {
        return !isParkingFull() || !hasRoomToRefill();
    }

    void roomFreedIn(Partition partition) {
        // A margin below the limit, so that a reader wakes for a batch and not for each task.
        if (anyRefused
                && readyLanes + expressJobs < plenty * 3 / 4
                && (buffer.isBelow(limits, 2, 1) || (partition.refused && hasRoomFor(partition)))) {
            anyRefused = false;
            signals.roomFreed();
        }
    }

    boolean isPaused() {
        return paused;
    }

    PauseReason whyFull() {
        if (isParkingFull()) {
            return PauseReason.TOO_MANY_PARKED_KEYS;
        }
        return round.isEmpty() && expressJobs == 0
                ? PauseReason.KEYS_BLOCKED
                : throttled ? PauseReason.RATE_LIMITED : PauseReason.POOL_FULL;
    }

    boolean isOpen(long now) {
        return isLeased(now) && !paused;
    }

    boolean hasReady(long now) {
        if (round.isEmpty() || !isOpen(now)) {
            return false;
        }
        if (throttle != null) {
            throttled = !throttle.isOpen();
        }
        return !throttled;
    }

    /** A batch that should start now. */
    @Nullable
    Gathering dueBatch(long now) {
        for (int i = 0; i < batchGates.size() && isOpen(now); i++) {
            if (batchGates.get(i).hasBatch(hasReady(now), now)) {
                return batchGates.get(i).gathering;
            }
        }
        return null;
    }

    /** When the next linger time is over. */
    long nextBatchDue(long now) {
        long next = Long.MAX_VALUE;
        for (int i = 0; i < batchGates.size(); i++) {
            long due = batchGates.get(i).gathering.due;
            next = due > now ? Math.min(next, due) : next;
        }
        return next;
    }

    /** Until when a sprint may start tasks. A throttle must be asked for each. */
    long sprintsUntil() {
        return quick && throttle == null ? leasedUntil : Long.MIN_VALUE;
    }

    void sprinted(int tasks) {
        turn += stride * tasks;
    }

    void spend() {
        turn += stride;
        if (throttle != null) {
            throttle.spend();
        }
    }

    void offer(Partition partition) {
        if (!partition.inRound && partition.claimed && !partition.closed && !partition.ready.isEmpty()) {
            partition.inRound = true;
            round.addLast(partition);
        }
    }

    Lane nextReady() {
        Partition partition = round.getFirst();
        Lane lane = partition.ready.remove();
        readyLanes--;
        round.removeFirst();
        partition.inRound = false;
        offer(partition);
        return lane;
    }

    void close(Partition partition, long now) {
        partition.closed = true;
        partition.inRound = false;
        round.remove(partition);
        if (!gates.isEmpty()) {
            gates.forEach(gate -> gate.forget(partition));
            partition.lanes.all().stream()
                    .filter(lane -> lane.state != Lane.State.RUNNING)
                    .forEach(lane -> Gate.leave(lane, now));
        }
    }

    void drop(Partition partition) {
        partition.dropped = true;
        partitions.remove(partition.number);
        sleepers.removeIf(lane -> lane.partition == partition);
        buffer.add(-partition.buffer.jobs, -partition.buffer.bytes);
        readyLanes -= partition.ready.size();
        parkedSpans -= partition.parking.spans;
    }

    private static void wake(Lane lane, long now) {
        lane.due = 0;
        lane.partition.version++;
        lane.partition.place(lane, now);
    }

    /** Returns when the next sleeper is due. */
    long tick(long now) {
        while (!sleepers.isEmpty() && sleepers.element().due <= now) {
            wake(sleepers.remove(), now);
        }
        for (Partition partition : partitions.values()) {
            partition.tick(now);
        }
        return sleepers.isEmpty() ? Long.MAX_VALUE : sleepers.element().due;
    }
}
