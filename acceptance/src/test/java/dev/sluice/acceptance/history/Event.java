package dev.sluice.acceptance.history;

import dev.sluice.common.DeadReason;

/**
 * One thing that happened. Times are microseconds on one clock. Tasks are numbered from 0 with few gaps. Each start of
 * a worker process has a new name.
 */
public sealed interface Event {
    int NO_TASK = -1;

    long at();

    enum Order {
        /** After the key's earlier tasks, and one at a time. */
        KEY,
        /** One at a time with its key, wherever it joins: a delayed or redriven task. */
        ON_ARRIVAL,
        NONE
    }

    enum Outcome {
        SUCCEEDED,
        FAILED,
        REJECTED,
        /** Cancelled or postponed, which spends no attempt. */
        INTERRUPTED,
        /** Cancelled because its partition had gone to another worker. */
        REVOKED
    }

    /**
     * Must come before the task's first start, and in its key's order, so give it the time of the send.
     *
     * @param partition only ever compared with that of {@link Committed}
     * @param acknowledged false if the publish failed, so that the task may or may not run
     * @param firstAttempt 1, unless this record is a retry that is numbered as a task of its own
     */
    record Published(long at, int task, int partition, long key, Order order, boolean acknowledged, int firstAttempt)
            implements Event {
        public Published(long at, int task, long key, Order order, boolean acknowledged) {
            this(at, task, 0, key, order, acknowledged, 1);
        }
    }

    record Started(long at, String worker, int task, int attempt) implements Event {}

    record Ended(long at, String worker, int task, Outcome outcome) implements Event {}

    /** The broker has the dead letter. Where the worker heard so much later, give the event again then. */
    record DeadLettered(long at, int task, DeadReason reason) implements Event {}

    /** Like {@link DeadLettered}, for a retry that is published again under a number of its own. */
    record Moved(long at, int task) implements Event {}

    /** From now on the task is known to exist twice, so only its loss is judged. */
    record Duplicated(long at, int task) implements Event {}

    /** @param culprit the task that brought the process down, or {@link #NO_TASK} */
    record Killed(long at, String worker, int culprit) implements Event {}

    /** The worker may lose its session or fail to commit: it is stopped by a signal, or cannot reach its broker. */
    record Frozen(long at, String worker) implements Event {}

    /** A frozen worker runs and reaches its broker again. */
    record Thawed(long at, String worker) implements Event {}

    /** The worker has exited gracefully, which excuses nothing. */
    record Stopped(long at, String worker) implements Event {}

    /** The broker has stored what the worker knew of the partition at {@code asOf}. Optional. */
    record Committed(long at, String worker, int partition, long asOf) implements Event {}

    /** What one queue of the worker has in memory. Optional. */
    record Buffered(long at, String worker, long tasks, long bytes) implements Event {}
}
