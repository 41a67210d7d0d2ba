package dev.sluice.consumer.internal.delay;

import dev.sluice.common.internal.client.KafkaErrors;
import dev.sluice.common.internal.wire.RungProgress;
import dev.sluice.consumer.internal.delay.TaskWriter.Failure;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.errors.AuthorizationException;

/** What is left to write of a {@link Move}, and what becomes of the tasks that their home did not take. */
final class PendingMove {
    static final Duration POSTPONEMENT = Duration.ofSeconds(32);

    private final Move move;
    private List<DelayedTask> toLadder;

    PendingMove(Move move) {
        this.move = move;
        this.toLadder = move.onward();
    }

    List<DelayedTask> toHome() {
        return move.due();
    }

    List<DelayedTask> toLadder() {
        return toLadder;
    }

    List<RungProgress> progress() {
        return move.progress();
    }

    boolean isFull() {
        return move.full();
    }

    /**
     * The failed tasks go back on the ladder, so that the move can be committed and others can pass. They keep their
     * places, and so are the first of the next move. Only one that must give way is postponed.
     *
     * @return false if that would help no other task, and the same move is to be tried again
     */
    boolean putBack(List<Failure> failures, Ladder ladder, DelayRecords records, Instant now) {
        boolean jammed = move.full() && failures.size() > move.due().size() / 2;
        boolean helps = failures.size() < move.due().size()
                || !toLadder.isEmpty()
                || (!jammed && ladder.hasWork(now.toEpochMilli()));
        List<DelayedTask> tasks = new ArrayList<>(toLadder);
        for (Failure failure : failures) {
            // Retries have no order to keep. A queue that is forbidden can stay so, and must not hold them up.
            boolean inTheWay = failure.task().retry()
                    || (ladder.mayHoldRetries() && KafkaErrors.causedBy(failure.error(), AuthorizationException.class));
            if (failure.isRefusal() || (jammed && inTheWay)) {
                tasks.add(
                        records.postponed(failure.task(), now.plus(POSTPONEMENT).plusNanos(tasks.size())));
                helps = true;
            } else {
                tasks.add(failure.task());
            }
        }
        if (helps) {
            toLadder = tasks;
            ladder.tasksPutBack();
        }
        return helps;
    }

    /** The ladder has taken all but these. */
    void leftForLadder(List<Failure> failures) {
        toLadder = failures.stream().map(Failure::task).toList();
    }
}
