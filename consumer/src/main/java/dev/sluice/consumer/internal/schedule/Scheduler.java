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
    private final int concurrency;
    private long started;
    private long claims;

    public Scheduler(int concurrency) {
        this.concurrency = concurrency;
        slots = new Slots(concurrency);
    }

    public QueueState addQueue(QueueSettings settings, Signals signals) {
        QueueState queue = new QueueState(settings, signals, concurrency);
        queues.all.add(queue);
        return queue;
    }

    /** Lets the queue hold this many slots, or with 0 as many as at first. The pool is as large as any queue's number. */
    public void concurrency(QueueState queue, int tasks) {
        queue.concurrency = tasks > 0 ? tasks : concurrency;
        queue.partitions.values().forEach(partition -> partition.version++);
        slots.resize(
                queues.all.stream().mapToInt(each -> each.concurrency).max().orElseThrow());
    }

    /** Takes over a partition where a checkpoint left it. {@code wallOffset} is the wall clock less {@code now}. */
    public Partition assign(QueueState queue, int number, Checkpoint from, long now, long wallOffset) {
        Partition partition = new Partition(queue, new Claim(number, ++claims), from, now);
        if (queue.partitions.putIfAbsent(number, partition) != null) {
            throw new IllegalStateException("partition " + number + " is already assigned");
        }
        Ledger.read(partition, from, wallOffset);
        for (Job orphan : slots.running()) {
            if (orphan.partition().queue == queue && orphan.partition().claim.partition() == number) {
                partition.laneFor(orphan.lane().id).block();
            }
        }
        for (Lane lane : partition.lanes.all()) {
            if (!lane.is(Lane.State.BLOCKED)) {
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

        partition.queue.close(partition, now);
        quarantine.close(partition);
    }

    /** Forgets the partition. Its running jobs keep their slots until they end, and change nothing then. */
    public void drop(Partition partition, long now) {
        if (!partition.dropped) {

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
                PendingBatch due = queue.dueBatch(now);
                if (due != null) {
                    return start(due.takeBatch(), now);
                }
                lane = admit(queue, now);
            }
            if (lane != null) {
                if (lane.gate == null || !lane.gate.batches || lane.strikes > 0) {
                    return start(lane, true, now);
                }
                lane.gate.pendingBatch.add(lane, now);
            }
        }
    }

    /** When a batch that is not full has lingered long enough, and a runner should be woken for it. */
    public long nextBatchDue(long now) {
        long due = Long.MAX_VALUE;
        for (int i = 0; i < queues.all.size(); i++) {
            due = Math.min(due, queues.all.get(i).gates.nextBatchDue(now));
        }
        return due;
    }

    /** The task needs nothing more. */
    public void finish(Job job, long now) {
        if (end(job, now)) {
            job.partition().finish(job.lane(), now);
        }
    }

    /**
     * The task runs again at {@code due}, and its key waits.
     *
     * @param idHash what {@link QueueState#wakeEarly} knows it by
     * @param error to keep for {@link Job#lastError}, in checkpoints too; null leaves what is kept
     */
    public void retry(Job job, long due, boolean spendsAttempt, int idHash, @Nullable String error, long now) {
        if (end(job, now)) {
            Lane lane = job.lane();
            lane.failures += spendsAttempt ? 1 : 0;
            lane.due = due;
            lane.idHash = idHash;
            lane.keepError(error != null ? error : lane.error);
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
     * {@link #forwarded}. If its partition is gone, it must not be sent.
     */
    public void forward(Job job, long now) {
        if (end(job, now)) {
            job.lane().forward();
            job.partition().forwarding++;
        }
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

    /** Whether no task is in memory. */
    public boolean isEmpty() {
        return slots.busy() == 0 && queues.all.stream().allMatch(queue -> queue.buffer.jobs == 0);
    }

    /** How many attempts have started, ever. */
    public long started() {
        return started;
    }

    public int slots() {
        return slots.capacity();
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

    /** The queue's next lane, or null if the fence, its gate or the quarantine keeps it. */
    private @Nullable Lane admit(QueueState queue, long now) {
        Lane lane = queue.nextReady();
        if (queue.fences(lane, now) || !Gate.admits(lane, now)) {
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
        lane.start();
        lane.partition.running++;
        lane.partition.version++;
        job.watched = lane.partition.crashWatch.started(now);
        slots.occupy(job, leads);
        lane.partition.queue.busySlots += leads ? 1 : 0;
        return job;
    }

    /** Frees the job's slot, and tells whether its partition is still this worker's. */
    private boolean end(Job job, long now) {
        slots.vacate(job);
        Lane lane = job.lane();
        Partition partition = lane.partition;
        Gate.leave(lane, now);
        partition.running--;
        partition.queue.busySlots -= job.leads ? 1 : 0;
        partition.version++;
        if (partition.dropped) {
            unblockSuccessor(lane, now);
            return false;
        }
        if (job.watched) {
            partition.crashWatch.watchedEnded(now);
        }
        if (lane.noted) {
            quarantine.ended(lane);
        }
        return true;
    }

    private static void unblockSuccessor(Lane old, long now) {
        Partition successor = old.partition.queue.partitions.get(old.partition.claim.partition());
        Lane lane = successor == null ? null : successor.lanes.get(old.id);
        if (lane != null && lane.is(Lane.State.BLOCKED)) {
            lane.partition.place(lane, now);
        }
    }
}
