package dev.sluice.consumer.core;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/**
 * Lets a limited number of one type's jobs in at a time, and gathers them into batches if the type has those. A cap, a
 * pause and a circuit breaker are all just limits.
 *
 * <p>A lane that is turned away rests here, and may be parked. When there is room it gets a pass, which keeps its place
 * until it has been read back and is next in line again.
 */
public final class Gate {
    private final QueueState queue;
    private final int batchSize;
    private final long lingerMillis;
    private final ArrayDeque<Lane> waiting = new ArrayDeque<>();
    private final List<Lane> batch = new ArrayList<>();

    private int limit;
    private int inside;
    private int passes;
    private long batchDue = Long.MAX_VALUE;
    /** Whether a lane in the batch has more tasks, which lingering only holds up. */
    private boolean batchHasFollowers;

    Gate(QueueState queue, int limit, int batchSize, long lingerMillis) {
        this.queue = queue;
        this.limit = limit;
        this.batchSize = batchSize;
        this.lingerMillis = lingerMillis;
    }

    public void limit(int jobs, long now) {
        limit = jobs;
        handOutPasses(now);
    }

    /** Lets the lane that is next in line through its first job's gate, or leaves it waiting there. */
    static boolean admits(Lane lane, long now) {
        Gate gate = lane.first().gate();
        Gate passed = lane.pass;
        lane.pass = null;
        boolean admitted = gate == null || gate.enter(lane, gate == passed, now);
        if (passed != null) {
            passed.passes--;
            passed.handOutPasses(now);
        }
        return admitted;
    }

    /** Gives back the pass or the place that the lane holds, if any. */
    static void leave(Lane lane, long now) {
        Gate passed = lane.pass;
        Gate entered = lane.gate;
        if (passed != null) {
            lane.pass = null;
            passed.passes--;
            passed.handOutPasses(now);
        } else if (entered != null) {
            lane.gate = null;
            entered.inside--;
            entered.handOutPasses(now);
        }
    }

    int waiting() {
        return waiting.size();
    }

    boolean batches() {
        return batchSize > 1;
    }

    void gather(Lane lane, long now) {
        lane.state = Lane.State.GATHERED;
        batch.add(lane);
        batchDue = Math.min(batchDue, now + lingerMillis);
        batchHasFollowers |= lane.size > 1 || lane.parked != null;
    }

    long batchDue() {
        return limit > 0 ? batchDue : Long.MAX_VALUE;
    }

    boolean hasBatch(long now) {
        return !batch.isEmpty()
                && limit > 0
                && queue.isOpen(now)
                && (batch.size() >= Math.min(batchSize, limit)
                        || now >= batchDue
                        || (batchHasFollowers && !queue.hasReady(now)));
    }

    List<Lane> takeBatch() {
        List<Lane> front = batch.subList(0, Math.min(batch.size(), batchSize));
        List<Lane> taken = List.copyOf(front);
        front.clear();
        resetIfEmpty();
        return taken;
    }

    void forget(Partition partition) {
        waiting.removeIf(lane -> lane.partition == partition);
        batch.removeIf(lane -> lane.partition == partition);
        resetIfEmpty();
    }

    private void resetIfEmpty() {
        if (batch.isEmpty()) {
            batchDue = Long.MAX_VALUE;
            batchHasFollowers = false;
        }
    }

    private boolean enter(Lane lane, boolean hasPass, long now) {
        if (hasPass ? inside < limit : waiting.isEmpty() && inside + passes < limit) {
            inside++;
            lane.gate = this;
            return true;
        }
        lane.state = Lane.State.GATED;
        waiting.addLast(lane);
        if (lane.parked != null) {
            lane.partition.parking.review(lane.parked, now);
        }
        return false;
    }

    private void handOutPasses(long now) {
        while (!waiting.isEmpty() && inside + passes < limit) {
            Lane lane = waiting.removeFirst();
            lane.pass = this;
            passes++;
            lane.partition.place(lane, now);
        }
    }
}
