package dev.sluice.consumer.core;

import dev.sluice.common.checkpoint.Checkpoint;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A worker's pool of slots, and the life of a job in it. Each job that {@link #take} returns holds a slot until exactly
 * one of {@link #finish}, {@link #retry}, {@link #putBack}, {@link #suspect} or {@link #forward} is called for it.
 */
public final class Scheduler {
    private final List<QueueState> queues = new ArrayList<>();
    private final Quarantine quarantine = new Quarantine();
    private final Slots slots;
    private int turn;

    public Scheduler(int concurrency) {
        slots = new Slots(concurrency);
    }

    /** {@code ordering} is any number that changes when the choice of which task types are ordered does. */
    public QueueState addQueue(Limits limits, int ordering, Signals signals) {
        QueueState queue = new QueueState(limits, ordering, signals);
        queues.add(queue);
        return queue;
    }

    /** Takes over a partition where a checkpoint left it. {@code wallOffset} is the wall clock less {@code now}. */
    public Partition assign(QueueState queue, int number, Checkpoint from, long now, long wallOffset) {
        Partition partition = new Partition(queue, number, from, now);
        if (queue.partitions.putIfAbsent(number, partition) != null) {
            throw new IllegalStateException("partition " + number + " is already assigned");
        }
        Ledger.read(partition, from, wallOffset);
        for (Job orphan : slots.running()) {
            if (orphan.partition().queue == queue && orphan.partition().number == number) {
                partition.laneFor(orphan.lane().id).state = Lane.State.BLOCKED;
            }
        }
        for (Lane lane : partition.lanes.all()) {
            if (lane.state != Lane.State.BLOCKED) {
                partition.place(lane, now);
            }
        }
        return partition;
    }

    /** The broker has stored the checkpoint that was taken at this {@link Partition#version()}. */
    public void committed(Partition partition, long version) {
        partition.committed(version);
        quarantine.committed(partition, version);
    }

    /** Starts nothing more from the partition. What is running goes on, and still counts for its checkpoint. */
    public void close(Partition partition) {
        partition.queue.close(partition);
        quarantine.close(partition);
    }

    /** Forgets the partition. Its running jobs keep their slots until they end, and change nothing then. */
    public void drop(Partition partition) {
        if (!partition.dropped) {
            partition.queue.drop(partition);
            close(partition);
        }
    }

    /** Whether {@link #take} is worth calling. */
    public boolean hasWork(long now) {
        if (quarantine.hasCleared(now)) {
            return true;
        }
        if (mayStartMore()) {
            for (int i = 0; i < queues.size(); i++) {
                if (queues.get(i).hasReady(now)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** The next job to run, now holding a slot. */
    public @Nullable Job take(long now) {
        if (quarantine.hasCleared(now)) {
            return start(quarantine.nextCleared(), now);
        }
        while (mayStartMore()) {
            Lane lane = nextReady(now);
            if (lane == null) {
                break;
            }
            if (!quarantine.detains(lane, now)) {
                return start(lane, now);
            }
        }
        quarantine.advance(slots.busy());
        return null;
    }

    /** The task needs nothing more. */
    public void finish(Job job, long now) {
        if (end(job, now)) {
            job.partition().finish(job.lane(), now);
        }
    }

    /** The task runs again at {@code due}, and its key waits. */
    public void retry(Job job, long due, boolean spendsAttempt, long now) {
        if (end(job, now)) {
            Lane lane = job.lane();
            lane.failures += spendsAttempt ? 1 : 0;
            lane.due = due;
            lane.strikes = 0;
            lane.partition.place(lane, now);
        }
    }

    /** The attempt was called off, and counts for nothing. */
    public void putBack(Job job, long now) {
        if (end(job, now)) {
            job.partition().place(job.lane(), now);
        }
    }

    /** The attempt met trouble that another task may have caused, so it runs again alone, at no cost. */
    public void suspect(Job job, long now) {
        job.lane().strikes = Math.max(1, job.lane().strikes);
        putBack(job, now);
    }

    /**
     * The task is on its way to another topic. It frees its slot, but is unfinished and blocks its key until
     * {@link #forwarded}. Returns false if its partition is gone, when it must not be sent.
     */
    public boolean forward(Job job, long now) {
        boolean current = end(job, now);
        if (current) {
            job.lane().state = Lane.State.FORWARDING;
            job.partition().forwarding++;
        }
        return current;
    }

    /** The broker has acknowledged the task's next home. */
    public void forwarded(Job job, long now) {
        Partition partition = job.partition();
        partition.forwarding--;
        if (!partition.dropped) {
            partition.finish(job.lane(), now);
        }
    }

    /** Wakes what is due and parks what clogs. Call it by the time it returns, and at least every 50 ms under load. */
    public long tick(long now) {
        long next = Long.MAX_VALUE;
        for (QueueState queue : queues) {
            next = Math.min(next, queue.tick(now));
        }
        quarantine.advance(slots.busy());
        return next;
    }

    /** Whether no task is in memory. */
    public boolean isEmpty() {
        return slots.busy() == 0 && queues.stream().allMatch(queue -> queue.buffer.jobs == 0);
    }

    public int busySlots() {
        return slots.busy();
    }

    public List<Job> running() {
        return slots.running();
    }

    /** Whether suspects are being run one at a time. */
    public boolean isIsolating() {
        return quarantine.isIsolating();
    }

    private boolean mayStartMore() {
        return slots.free() > quarantine.reserved() && !quarantine.isIsolating();
    }

    private @Nullable Lane nextReady(long now) {
        for (int i = 0; i < queues.size(); i++) {
            turn = turn + 1 < queues.size() ? turn + 1 : 0;
            if (queues.get(turn).hasReady(now)) {
                return queues.get(turn).nextReady();
            }
        }
        return null;
    }

    private Job start(Lane lane, long now) {
        Job job = lane.first();
        lane.state = Lane.State.RUNNING;
        lane.partition.running++;
        lane.partition.version++;
        job.watched = lane.partition.probation.started(now);
        slots.occupy(job);
        return job;
    }

    /** Frees the job's slot, and tells whether its partition is still this worker's. */
    private boolean end(Job job, long now) {
        slots.vacate(job);
        Lane lane = job.lane();
        Partition partition = lane.partition;
        partition.running--;
        partition.version++;
        if (partition.dropped) {
            unblockSuccessor(lane, now);
            return false;
        }
        if (job.watched) {
            partition.probation.watchedEnded(now);
        }
        if (lane.noted) {
            quarantine.ended(lane);
        }
        return true;
    }

    private static void unblockSuccessor(Lane old, long now) {
        Partition successor = old.partition.queue.partitions.get(old.partition.number);
        Lane lane = successor == null ? null : successor.lanes.get(old.id);
        if (lane != null && lane.state == Lane.State.BLOCKED) {
            lane.partition.place(lane, now);
        }
    }
}
