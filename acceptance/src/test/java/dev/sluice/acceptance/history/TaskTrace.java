package dev.sluice.acceptance.history;

import dev.sluice.acceptance.history.Event.Order;
import dev.sluice.acceptance.history.Event.Published;
import dev.sluice.common.DeadReason;

/** All that is kept of a task, however many attempts it has. */
final class TaskTrace {
    /** Where its latest attempt left it. */
    enum State {
        NEW,
        RUNNING,
        FAILED,
        INTERRUPTED,
        /** Succeeded, rejected, out of attempts or moved: not to be started again. */
        OVER
    }

    /** The tasks that must not run together. */
    static final class KeyTrace {
        final long id;
        /** The chain of ordered, acknowledged tasks, from the first that may be unfinished. */
        TaskTrace first;

        TaskTrace last;
        TaskTrace lastStarted;
        /** When one of its tasks last left the way. */
        long movedAt;

        KeyTrace(long id) {
            this.id = id;
        }
    }

    final int number;
    final int partition;
    final long publishedAt;
    final boolean acknowledged;
    final boolean inOrder;
    /** Null if it is unordered. */
    final KeyTrace key;
    /** Its place among all published tasks. */
    final int rank;

    TaskTrace next;

    State state = State.NEW;
    WorkerTrace worker;
    int attempt;
    int highestAttempt;
    int lateAttempt;
    long startedAt;
    long endedAt;
    long firstRetriedAt = WorkerTrace.NEVER;

    boolean finished;
    boolean duplicated;
    boolean exhausted;
    boolean rejected;
    boolean killer;
    DeadReason death;

    TaskTrace(Published event, KeyTrace key, int rank) {
        this.number = event.task();
        this.partition = event.partition();
        this.publishedAt = event.at();
        this.acknowledged = event.acknowledged();
        this.inOrder = event.order() == Order.KEY;
        this.attempt = event.firstAttempt();
        this.key = key;
        this.rank = rank;
    }

    /** Whether a fault can have kept its latest attempt out of every commit. */
    boolean isInDoubt() {
        return worker != null && worker.mayHaveForgotten(partition, startedAt, endedAt);
    }

    boolean hasEarnedDeath() {
        return switch (death) {
            case FAILED, TIMEOUT -> exhausted;
            case REJECTED -> rejected;
            case CRASHED -> killer;
            default -> true;
        };
    }

    @Override
    public String toString() {
        String name = "task " + number + (key == null ? "" : " of key " + key.id);
        if (worker == null) {
            return name + " (never started)";
        }
        String end = endedAt == WorkerTrace.NEVER ? "" : " at " + endedAt;
        return name + " (attempt " + attempt + " on " + worker.name + " from " + startedAt + ", " + state + end + ")";
    }
}
