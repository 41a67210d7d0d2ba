package dev.sluice.consumer.run;

import dev.sluice.consumer.CancelReason;
import dev.sluice.consumer.core.Job;
import dev.sluice.consumer.core.Partition;
import dev.sluice.consumer.core.Scheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The scheduler, the one lock around it, and the threads that run its jobs. A thread that ends an attempt takes the
 * next job itself. More threads are started one at a time, and only while a job is waiting.
 */
public final class Engine implements AutoCloseable {
    private static final int CANCELLING_THREADS = 4;

    private final Clock clock;
    private final Supervisor supervisor;
    private final Judge judge;
    private final ExecutorService runners = Threads.forHandlers();
    private final ExecutorService cancellers = Threads.onDemand("sluice-cancel", CANCELLING_THREADS);
    private final Ticker ticker;
    private final Mutex lock = new Mutex();

    // Guarded by the lock.
    private final Scheduler scheduler;
    private final Sampler sampler = new Sampler();
    private boolean runnerOnItsWay;
    private boolean halted;
    /** How many runners should make way after their current job. */
    private int toRetire;

    public Engine(int concurrency, Clock clock, Supervisor supervisor) {
        this.scheduler = new Scheduler(concurrency);
        this.clock = clock;
        this.supervisor = supervisor;
        this.judge = new Judge(clock);
        this.ticker = new Ticker(this, clock, supervisor);
    }

    public void start() {
        ticker.start();
    }

    /** Uses the core under the lock, then starts whatever that made ready. Throws once the engine has halted. */
    public <T> T call(Function<Scheduler, T> action) {
        boolean summon;
        T result;
        lock.barge();
        try {
            if (halted) {
                throw new Halted();
            }
            // An action that fails half way leaves the core in a state that must never be committed.
            halted = true;
            result = action.apply(scheduler);
            summon = needsRunner(clock.millis());
            halted = false;
        } finally {
            lock.unlock();
        }
        summonRunnerIf(summon);
        return result;
    }

    public void run(Consumer<Scheduler> action) {
        boolean unused = call(core -> {
            action.accept(core);
            return true;
        });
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
        runners.shutdown();
        cancellers.shutdown();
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

    /** Returns when the core next needs it. */
    long tick() {
        return call(core -> {
            sampler.adapt(clock.millis());
            // A virtual thread keeps its carrier until it blocks or ends. If none ever ended, a run of quick tasks
            // would keep the tasks that wake from I/O waiting.
            toRetire = Threads.carriers();
            return core.tick(clock.millis());
        });
    }

    private boolean needsRunner(long now) {
        boolean needed = !runnerOnItsWay && scheduler.hasWork(now);
        runnerOnItsWay |= needed;
        return needed;
    }

    private void summonRunnerIf(boolean needed) {
        if (needed) {
            try {
                runners.execute(this::runJobs);
            } catch (RejectedExecutionException | OutOfMemoryError e) {
                // Closed, or out of threads. The runners there are carry on, and the next tick tries again.
                lock.barge();
                runnerOnItsWay = false;
                lock.unlock();
            }
        }
    }

    private void runJobs() {
        try {
            Attempt attempt = swap(null, Outcome.FINISHED, true, clock.nanos());
            while (attempt != null) {
                attempt = runThenSwap(attempt);
            }
        } catch (RuntimeException | Error e) {
            supervisor.abort(e);
        }
    }

    private @Nullable Attempt runThenSwap(Attempt attempt) {
        Throwable thrown = null;
        CompletionStage<?> stage = null;
        try {
            stage = attempt.start();
        } catch (Throwable e) {
            thrown = e;
        }
        if (stage != null) {
            follow(attempt, stage);
            return swap(null, Outcome.FINISHED, false, clock.nanos());
        }
        attempt.endHere();
        long now = clock.nanos();
        return swap(attempt, judge.judge(attempt, thrown, now), false, now);
    }

    /** The hot path: under one hold of the lock, settles the last attempt and starts the next. */
    private @Nullable Attempt swap(@Nullable Attempt last, Outcome outcome, boolean arriving, long nanos) {
        long now = nanos / Clock.NANOS_PER_MILLI;
        Attempt next = null;
        boolean current;
        boolean summon;
        lock.lock();
        try {
            if (halted) {
                return null;
            }
            halted = true;
            runnerOnItsWay &= !arriving;
            current = last != null && settle(last.delivery, outcome, now);
            if (toRetire > 0 && !arriving) {
                toRetire--;
            } else if (scheduler.take(now) instanceof Delivery delivery) {
                next = new Attempt(delivery, nanos, sampler.picks());
                delivery.attempt = next;
            }
            summon = needsRunner(now);
            halted = false;
        } finally {
            lock.unlock();
        }
        summonRunnerIf(summon);
        if (last != null && current) {
            followUp(last.delivery, outcome, now);
        }
        return next;
    }

    /** Returns whether {@link #followUp} has something to do. */
    private boolean settle(Delivery delivery, Outcome outcome, long now) {
        delivery.attempt = null;
        if (outcome instanceof Outcome.Finished) {
            scheduler.finish(delivery, now);
            return false;
        } else if (outcome instanceof Outcome.Retry retry) {
            scheduler.retry(delivery, dueOf(retry, now), retry.spendsAttempt(), now);
        } else if (outcome instanceof Outcome.Forward) {
            return scheduler.forward(delivery, now);
        } else if (outcome instanceof Outcome.Suspect) {
            scheduler.suspect(delivery, now);
        } else {
            if (outcome instanceof Outcome.StopWorker) {
                // Otherwise the same task would start again at once.
                scheduler.close(delivery.partition());
            }
            scheduler.putBack(delivery, now);
        }
        return true;
    }

    /** The part of settling that needs no lock. */
    private void followUp(Delivery delivery, Outcome outcome, long now) {
        if (outcome instanceof Outcome.Retry retry) {
            ticker.wakeBy(dueOf(retry, now));
        } else if (outcome instanceof Outcome.Forward forward) {
            var unused = forward.send()
                    .get()
                    .thenRun(() -> guarded(() -> run(core -> core.forwarded(delivery, clock.millis()))));
        } else if (outcome instanceof Outcome.StopWorker stop) {
            supervisor.stop(stop.why());
        }
    }

    private static long dueOf(Outcome.Retry retry, long now) {
        // One more, because now is rounded down and a retry is never early.
        return now + retry.waitMillis() + 1;
    }

    private void follow(Attempt attempt, CompletionStage<?> stage) {
        attempt.detach(() -> {
            if (stage instanceof Future<?> future) {
                try {
                    future.cancel(true);
                } catch (UnsupportedOperationException e) {
                    // A minimal stage cannot be cancelled. Its outcome is ignored all the same.
                }
            }
            complete(attempt, null);
        });
        var unused = stage.whenComplete((result, thrown) -> {
            if (attempt.endElsewhere()) {
                if (result != null) {
                    attempt.result(result);
                }
                complete(attempt, thrown);
            }
        });
    }

    /** Settles an attempt that has no runner. */
    private void complete(Attempt attempt, @Nullable Throwable thrown) {
        guarded(() -> {
            long nanos = clock.nanos();
            long now = nanos / Clock.NANOS_PER_MILLI;
            Outcome outcome = judge.judge(attempt, thrown, nanos);
            if (call(core -> settle(attempt.delivery, outcome, now))) {
                followUp(attempt.delivery, outcome, now);
            }
        });
    }

    /** For callbacks of futures, which would swallow a failure. */
    private void guarded(Runnable action) {
        try {
            action.run();
        } catch (RuntimeException | Error e) {
            supervisor.abort(e);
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
