package dev.sluice.consumer.internal.schedule;

import dev.sluice.common.internal.checkpoint.Checkpoint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A worker's pool of slots, and the life of a job in it. Each job that {@link #take} returns holds a slot until exactly
 * one of {@link #finish}, {@link #retry}, {@link #putBack}, {@link #suspect} or {@link #forward} is called for it. The
 * jobs of a batch share one slot, and end together.
 */
public final class Scheduler {
    private final Queues queues = new Queues();
    private final Quarantine quarantine = new Quarantine();
    private final Slots slots;
    private long started;

    public Scheduler(int concurrency) {
        slots = new Slots(concurrency);
    }

    /** {@code ordering} is any number that changes when the choice of which task types are ordered does. */
    public QueueState addQueue(Limits limits, int ordering, Signals signals) {
        QueueState queue = new QueueState(limits, ordering, signals, slots.capacity());
        queues.all.add(queue);
        return queue;
    }

    /** Takes over a partition where a checkpoint left it. {@code wallOffset} is the wall clock less {@code now}. */
    public Partition assign(QueueState queue, int number, Checkpoint from, long now, long wallOffset) {
        Partition partition = new Partition(queue, number, from, now);
        if (queue.partitions.putIfAbsent(number, partition) != null) {
            throw new IllegalStateException("partition " + number + " is already assigned");
        }
        Ledger.read(partition, from, now, wallOffset);
        for (Job orphan : slots.running()) {
            if (orphan.partition().queue == queue && orphan.partition().number == number) {
                partition.laneFor(orphan.lane().id, now).state = Lane.State.BLOCKED;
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
    public void close(Partition partition, long now) {
        partition.express.disband(now);
        partition.queue.close(partition, now);
        quarantine.close(partition);
    }

    /** Forgets the partition. Its running jobs keep their slots until they end, and change nothing then. */
    public void drop(Partition partition, long now) {
        if (!partition.dropped) {
            partition.express.disband(now);
            partition.queue.drop(partition);
            close(partition, now);
        }
    }

    /** Whether {@link #take} is worth calling. */
    public boolean hasWork(long now) {
        return quarantine.hasCleared() || nextQueue(now) != null;
    }

    /** The next job to run, now holding a slot. The rest of its batch, if any, hangs from it. */
    public @Nullable Job take(long now) {
        while (true) {
            Lane lane;
            if (quarantine.hasCleared()) {
                lane = quarantine.release(now);
            } else {
                QueueState queue = nextQueue(now);
                if (queue == null) {
                    quarantine.advance(slots.busy());
                    return null;
                }
                Gathering due = queue.dueBatch(now);
                if (due != null) {
                    return start(due.takeBatch(), now);
                }
                lane = admit(queue, now);
            }
            if (lane != null) {
                if (lane.gate == null || !lane.gate.batches || lane.strikes > 0) {
                    return start(lane, true, now);
                }
                lane.gate.gathering.add(lane, now);
            }
        }
    }

    /** When a batch that is not full has lingered long enough, and a runner should be woken for it. */
    public long nextBatchDue(long now) {
        long due = Long.MAX_VALUE;
        for (int i = 0; i < queues.all.size(); i++) {
            due = Math.min(due, queues.all.get(i).nextBatchDue(now));
        }
        return due;
    }

    /**
     * Until when the runner of a job that was just taken may go on to its {@link Job#follower}, and so on, each time
     * that one is finished. It must stop, and call {@link #sprinted}, before the core is changed other than by taking
     * or finishing another job.
     */
    public long sprintsUntil(Job job) {
        Lane lane = job.lane();
        boolean fresh = lane.failures == 0 && lane.strikes == 0 && !lane.noted;
        return fresh && lane.size > 1 && lane.gate == null && lane.partition.isCarefree()
                ? lane.partition.queue.sprintsUntil()
                : Long.MIN_VALUE;
    }

    /** The jobs from {@code first} up to {@code running} are finished, and that one holds the slot. Returns how many. */
    public int sprinted(Job first, Job running) {
        slots.vacate(first);
        slots.occupy(running, true);
        int finished = first.partition().finishUpTo(running);
        started += finished;
        first.partition().queue.sprinted(finished);
        return finished;
    }

    /** The task needs nothing more. */
    public void finish(Job job, long now) {
        if (end(job, now)) {
            job.partition().finish(job.lane(), now);
        }
    }

    /** The task runs again at {@code due}, and its key waits. */
    public void retry(Job job, long due, boolean spendsAttempt, long now) {
        if (endUnfinished(job, now)) {
            Lane lane = job.lane();
            lane.failures += spendsAttempt ? 1 : 0;
            lane.due = due;
            lane.idHash = job.idHash();
            lane.strikes = 0;
            lane.partition.place(lane, now);
        }
    }

    /** The attempt was called off, and counts for nothing. */
    public void putBack(Job job, long now) {
        if (endUnfinished(job, now)) {
            job.partition().place(job.lane(), now);
        }
    }

    /** The attempt met trouble that another task may have caused, so it runs again alone, at no cost. */
    public void suspect(Job job, long now) {
        job.partition().express.disband(now);
        job.lane().strikes = Math.max(1, job.lane().strikes);
        putBack(job, now);
    }

    /**
     * The task is on its way to another topic. It frees its slot, but is unfinished and blocks its key until
     * {@link #forwarded}. Returns false if its partition is gone, when it must not be sent.
     */
    public boolean forward(Job job, long now) {
        boolean current = endUnfinished(job, now);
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
        long next = nextBatchDue(now);
        for (QueueState queue : queues.all) {
            next = Math.min(next, queue.tick(now));
        }
        quarantine.advance(slots.busy());
        return next;
    }

    /** Allows express lanes and sprints. While they are allowed, tick at least every 5 ms. */
    public void quick(boolean quick) {
        queues.all.forEach(queue -> queue.quick = quick);
    }

    /** Whether no task is in memory. */
    public boolean isEmpty() {
        return slots.busy() == 0 && queues.all.stream().allMatch(queue -> queue.buffer.jobs == 0);
    }

    /** How many attempts have started, ever. */
    public long started() {
        return started;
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

    private @Nullable QueueState nextQueue(long now) {
        return slots.free() > quarantine.reserved() && !quarantine.isIsolating() ? queues.next(now) : null;
    }

    /** The queue's next lane, or null if its gate or the quarantine keeps it. */
    private @Nullable Lane admit(QueueState queue, long now) {
        Lane lane = queue.nextReady();
        if (lane.partition.express.is(lane)) {
            // Asked once: a pause can change the answer at any moment, and an express lane must never wait at a gate.
            if (!lane.first().isPlain()) {
                lane.state = Lane.State.EMPTY;
                lane.partition.express.disband(now);
                return null;
            }
        } else if (!Gate.admits(lane, now)) {
            return null;
        }
        queues.charge(queue);
        return quarantine.detains(lane, now) ? null : lane;
    }

    private Job start(List<Lane> batch, long now) {
        Job first = start(batch.get(0), true, now);
        Job last = first;
        for (Lane lane : batch.subList(1, batch.size())) {
            last.nextInBatch = start(lane, false, now);
            last = last.nextInBatch;
        }
        return first;
    }

    private Job start(Lane lane, boolean leads, long now) {
        started++;
        Job job = lane.first();
        lane.state = Lane.State.RUNNING;
        lane.partition.running++;
        lane.partition.version++;
        job.watched = lane.partition.probation.started(now);
        slots.occupy(job, leads);
        return job;
    }

    private boolean endUnfinished(Job job, long now) {
        if (job.partition().express.is(job.lane())) {
            job.partition().express.disband(now);
        }
        return end(job, now);
    }

    /** Frees the job's slot, and tells whether its partition is still this worker's. */
    private boolean end(Job job, long now) {
        slots.vacate(job);
        Lane lane = job.lane();
        Partition partition = lane.partition;
        Gate.leave(lane, now);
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
