package dev.sluice.consumer.internal.engine;

import dev.sluice.consumer.CancelReason;
import dev.sluice.consumer.internal.schedule.Partition;
import dev.sluice.consumer.internal.threads.Clock;
import dev.sluice.consumer.internal.threads.Threads;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;

/** Tells running attempts to stop, and finds those that do not. Thread-safe. */
public final class Canceller {
    private final Engine engine;
    private final Clock clock;
    private final ExecutorService callbacks = Threads.asNeeded("sluice-cancel");

    Canceller(Engine engine, Clock clock) {
        this.engine = engine;
        this.clock = clock;
    }

    /** Stops the attempts of these partitions. */
    public void cancel(Predicate<Partition> which, CancelReason reason) {
        cancel(attemptsOf(which), reason);
    }

    /** For a worker that has halted: stops these partitions' handlers, and gives them some time to return. */
    public void cancelAndAwait(Predicate<Partition> which, long millis) {
        List<Attempt> running = attemptsOf(which);
        cancel(running, CancelReason.SHUTDOWN);
        long deadline = clock.millis() + millis;
        while (running.stream().anyMatch(Attempt::hasThread) && clock.millis() < deadline) {
            LockSupport.parkNanos(Clock.NANOS_PER_MILLI);
        }
    }

    /** Stops the attempts that someone has cancelled by id. */
    public void cancelAsOrdered() {
        cancel(
                engine.attempts(attempt -> true).stream()
                        .filter(attempt -> attempt.delivery.isCancelled())
                        .toList(),
                CancelReason.CANCELLED);
    }

    /** Attempts that were cancelled at least this long ago and still run. */
    public List<StuckTask> stuckFor(long millis) {
        long now = clock.nanos();
        return engine
                .attempts(a -> a.cancellation().isPresent() && now - a.cancelledAt() >= millis * Clock.NANOS_PER_MILLI)
                .stream()
                .map(a -> new StuckTask(a.toString(), (now - a.cancelledAt()) / Clock.NANOS_PER_MILLI, a::stack))
                .toList();
    }

    void cancelOverdue() {
        cancel(engine.overdue(), CancelReason.TIMEOUT);
    }

    void close() {
        cancel(partition -> true, CancelReason.SHUTDOWN);
        callbacks.shutdown();
    }

    private List<Attempt> attemptsOf(Predicate<Partition> which) {
        return engine.attempts(attempt -> which.test(attempt.delivery.partition()));
    }

    private void cancel(List<Attempt> attempts, CancelReason reason) {
        attempts.forEach(attempt -> attempt.cancel(reason, clock.nanos(), callbacks));
    }
}
