package dev.sluice.consumer.run;

import dev.sluice.consumer.CancelReason;
import dev.sluice.consumer.core.Job;
import dev.sluice.consumer.core.Partition;
import dev.sluice.consumer.core.Scheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The scheduler and the one lock around it. Whoever changes the core also starts a runner if that made work ready. */
public final class Engine implements AutoCloseable {

    private static final long IDLE_TICK_MILLIS = 100;
    private static final long TICK_MILLIS = 20;
    private static final int FLAT_OUT_TURN = 8_192;
    /** Bounds how long a slow task can hold up the work of a runner that is alone. */
    private static final long SOLO_TICK_MILLIS = 5;

    private final Clock clock;
    private final Supervisor supervisor;
    private final ExecutorService cancellers = Threads.asNeeded("sluice-cancel");
    private final Ticker ticker;
    private final Mutex lock = new Mutex();

    // Guarded by the lock.
    private final Scheduler scheduler;
    private final Crew crew;
    private final Sampler sampler = new Sampler();
    private boolean halted;
    /** No running attempt times out before this. */
    private long firstTimeout = Long.MAX_VALUE;

    private boolean manual;

    public Engine(int concurrency, Clock clock, Supervisor supervisor) {
        this.scheduler = new Scheduler(concurrency);
        this.clock = clock;
        this.supervisor = supervisor;
        this.ticker = new Ticker(this, clock, supervisor);
        this.crew = new Crew(new Runner(this, new Judge(clock), clock, supervisor));
    }

    public void start() {
        ticker.start();
    }

    /** Uses the core under the lock, then starts whatever that made ready. Throws once the engine has halted. */
    public <T> T call(Function<Scheduler, T> action) {
        Crew.Kind summoned;
        T result;
        lock.barge();
        try {
            if (halted) {
                throw new Halted();
            }
            // An action that fails half way leaves the core in a state that must never be committed.
            halted = true;
            result = action.apply(scheduler);
            summoned = summonIfNeeded(clock.nanos());
            halted = false;
        } finally {
            lock.unlock();
        }
        crew.send(summoned);
        return result;
    }

    public void run(Consumer<Scheduler> action) {
        boolean unused = call(core -> {
            action.accept(core);
            return true;
        });
    }

    /** As {@link #run}, for callbacks whose caller would swallow a failure. */
    public void tell(Consumer<Scheduler> action) {
        try {
            run(action);
        } catch (RuntimeException | Error e) {
            supervisor.abort(e);
        }
    }

    /** Reads the core under the lock, also once halted. */
    public <T> T inspect(Function<Scheduler, T> reading) {
        lock.barge();
        try {
            return reading.apply(scheduler);
        } finally {
            lock.unlock();
        }
    }

    /** Tells the running attempts of these partitions to stop. */
    public void cancel(Predicate<Partition> which, CancelReason reason) {
        attempts(attempt -> which.test(attempt.delivery.partition())).forEach(attempt -> cancel(attempt, reason));
    }

    /** For a worker that has halted: stops these partitions' handlers, and gives them some time to return. */
    public void cancelAndAwait(Predicate<Partition> which, long millis) {
        List<Attempt> running = attempts(attempt -> which.test(attempt.delivery.partition()));
        running.forEach(attempt -> cancel(attempt, CancelReason.SHUTDOWN));
        long deadline = clock.millis() + millis;
        while (running.stream().anyMatch(Attempt::hasThread) && clock.millis() < deadline) {
            LockSupport.parkNanos(Clock.NANOS_PER_MILLI);
        }
    }

    /** Stops the running attempts that someone has cancelled by id. */
    public void cancelAsOrdered() {
        attempts(attempt -> true).stream()
                .filter(attempt -> attempt.delivery.route.orders().cancels(attempt.delivery))
                .forEach(attempt -> cancel(attempt, CancelReason.CANCELLED));
    }

    /** Attempts that were cancelled at least this long ago and still run. */
    public List<StuckTask> stuckFor(long millis) {
        long now = clock.nanos();
        return attempts(a -> a.cancellation().isPresent() && now - a.cancelledAt() >= millis * Clock.NANOS_PER_MILLI)
                .stream()
                .map(a -> new StuckTask(a.toString(), (now - a.cancelledAt()) / Clock.NANOS_PER_MILLI, a::stack))
                .toList();
    }

    /** Starts and records nothing more. */
    public void halt() {
        lock.barge();
        halted = true;
        lock.unlock();
    }

    @Override
    public void close() {
        ticker.stop();
        halt();
        cancel(partition -> true, CancelReason.SHUTDOWN);
        crew.close();
        cancellers.shutdown();
    }

    /** For a {@link ManualEngine}, before any other use. */
    void summonNobody() {
        manual = true;
    }

    void cancel(Attempt attempt, CancelReason reason) {
        attempt.cancel(reason, clock.nanos(), cancellers);
    }

    List<Attempt> attempts(Predicate<Attempt> which) {
        List<Attempt> found = new ArrayList<>();
        return inspect(core -> {
            for (Job job : core.running()) {
                Attempt attempt = ((Delivery) job).attempt;
                if (attempt != null && which.test(attempt)) {
                    found.add(attempt);
                }
            }
            return found;
        });
    }

    /** The attempts that have run past their timeout. It looks only when one can have, as looking holds the lock. */
    List<Attempt> overdue() {
        long now = clock.nanos();
        return inspect(core -> {
            if (now < firstTimeout) {
                return List.of();
            }
            firstTimeout = Long.MAX_VALUE;
            return attempts(attempt -> {
                boolean over = attempt.timesOutAt() <= now;
                firstTimeout = over ? firstTimeout : Math.min(firstTimeout, attempt.timesOutAt());
                return over;
            });
        });
    }

    /** Returns when the core next needs it. */
    long tick() {
        return call(core -> {
            long now = clock.millis();
            sampler.adapt(now);
            crew.tick(now, sampler.isFlatOut());
            core.turnLength(sampler.isFlatOut() ? FLAT_OUT_TURN : 1);
            long every = sampler.isFlatOut() ? SOLO_TICK_MILLIS : core.isEmpty() ? IDLE_TICK_MILLIS : TICK_MILLIS;
            return Math.min(core.tick(now), now + every);
        });
    }

    /** The hot path: under one hold of the lock, settles a runner's last attempt or batch and starts its next. */
    @Nullable
    Attempt swap(@Nullable Attempt last, Crew.Kind runner, boolean arriving, long calledAt) {
        Attempt next = null;
        long batchDue;
        Crew.Kind summoned;
        // The lease must not be judged by a time from before a wait, in which the process may have been frozen.
        long nanos = lock.lock() ? clock.nanos() : calledAt;
        long now = nanos / Clock.NANOS_PER_MILLI;
        try {
            if (halted) {
                return null;
            }
            halted = true;
            for (Attempt attempt = last; attempt != null; attempt = attempt.nextInBatch) {
                settle(attempt, now);
            }
            if (last != null) {
                sampler.ran(calledAt - last.startedAt);
            }
            if (crew.mayWork(runner, arriving, last)) {
                next = attemptsFor(scheduler.take(now), nanos);
                crew.took(next);
            }
            summoned = summonIfNeeded(nanos);
            batchDue = scheduler.nextBatchDue(now);
            halted = false;
        } finally {
            lock.unlock();
        }
        crew.send(summoned);
        ticker.wakeBy(batchDue);
        for (Attempt attempt = last; attempt != null; attempt = attempt.nextInBatch) {
            followUp(attempt, now);
        }
        return next;
    }

    /** Settles an attempt that has no runner. */
    void complete(Attempt attempt) {
        long now = clock.millis();
        run(core -> settle(attempt, now));
        followUp(attempt, now);
    }

    private @Nullable Attempt attemptsFor(@Nullable Job first, long nanos) {
        Attempt head = null;
        Attempt tail = null;
        for (Job job = first; job != null; job = job.nextInBatch()) {
            Delivery delivery = (Delivery) job;
            Attempt attempt = new Attempt(delivery, nanos, sampler.picks());
            delivery.attempt = attempt;
            firstTimeout = Math.min(firstTimeout, attempt.timesOutAt());
            if (tail == null) {
                head = attempt;
            } else {
                tail.nextInBatch = attempt;
            }
            tail = attempt;
        }
        return head;
    }

    private Crew.Kind summonIfNeeded(long nanos) {
        long now = nanos / Clock.NANOS_PER_MILLI;
        return manual || crew.wantsNobody(nanos) || !scheduler.hasWork(now) ? Crew.Kind.NOBODY : crew.summon(now);
    }

    private void settle(Attempt attempt, long now) {
        Delivery delivery = attempt.delivery;
        Outcome outcome = attempt.outcome;
        delivery.attempt = null;
        if (outcome instanceof Outcome.Finished) {
            scheduler.finish(delivery, now);
        } else if (outcome instanceof Outcome.Retry retry) {
            // A cancellation that came since the verdict has missed its chance to cut this wait short.
            long due = delivery.route.orders().cancels(delivery) ? now : retry.due(now);
            scheduler.retry(delivery, due, retry.spendsAttempt(), now);
        } else if (outcome instanceof Outcome.Forward) {
            attempt.outcome = scheduler.forward(delivery, now) ? outcome : Outcome.FINISHED;
        } else if (outcome instanceof Outcome.Suspect) {
            scheduler.suspect(delivery, now);
        } else {
            if (outcome instanceof Outcome.StopWorker) {
                // Otherwise the same task would start again at once.
                scheduler.close(delivery.partition(), now);
            }
            scheduler.putBack(delivery, now);
        }
    }

    /** The part of settling that needs no lock. */
    private void followUp(Attempt attempt, long now) {
        if (attempt.outcome instanceof Outcome.Retry retry) {
            ticker.wakeBy(retry.due(now));
        } else if (attempt.outcome instanceof Outcome.Forward forward) {
            Delivery delivery = attempt.delivery;
            var unused = forward.send().get().whenComplete((written, error) -> {
                if (error == null) {
                    tell(core -> core.forwarded(delivery, clock.millis()));
                } else if (!delivery.partition().isDropped()) {
                    supervisor.abort(error);
                }
            });
        } else if (attempt.outcome instanceof Outcome.StopWorker stop) {
            supervisor.stop(stop.why());
        }
    }

    /** Thrown at whoever uses the core after the worker has stopped. */
    public static final class Halted extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private Halted() {
            super("the worker has stopped");
        }
    }
}
