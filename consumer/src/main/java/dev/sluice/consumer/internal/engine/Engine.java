package dev.sluice.consumer.internal.engine;

import dev.sluice.consumer.internal.schedule.Scheduler;
import dev.sluice.consumer.internal.threads.Clock;
import dev.sluice.consumer.internal.threads.Supervisor;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The scheduler and the one lock around it. Whoever changes the core also starts a runner if that made work ready. */
public final class Engine implements AutoCloseable {

    private static final long IDLE_TICK_MILLIS = 250;
    private static final long TICK_MILLIS = 20;
    /** Bounds how long a slow task can hold up an express lane. */
    private static final long QUICK_TICK_MILLIS = 5;

    private final Clock clock;
    private final Supervisor supervisor;
    private final Canceller canceller;
    private final Ticker ticker;
    private final Tray tray = new Tray();
    private final Mutex lock = new Mutex();

    // Guarded by the lock.
    private final Scheduler scheduler;
    private final Crew crew;
    private final Pace pace = new Pace();
    private final Attempts attempts;
    private boolean halted;
    private boolean manual;
    private long startedAtTick;

    public Engine(int concurrency, Clock clock, Supervisor supervisor) {
        this.scheduler = new Scheduler(concurrency);
        this.attempts = new Attempts(scheduler, pace);
        this.canceller = new Canceller(this, clock);
        this.clock = clock;
        this.supervisor = supervisor;
        this.ticker = new Ticker(this, clock, supervisor);
        this.crew = new Crew(new Runner(this, new Judge(clock), clock, supervisor));
    }

    public void start() {
        ticker.start();
    }

    public Canceller canceller() {
        return canceller;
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
            attempts.stopSprints();
            emptyTray(clock.millis());
            result = action.apply(scheduler);
            summoned = summonIfNeeded(clock.millis());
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

    /** Looks at the core under the lock, also once halted. It starts nothing, and can be a tick behind the sprints. */
    public <T> T inspect(Function<Scheduler, T> reading) {
        lock.barge();
        try {
            return reading.apply(scheduler);
        } finally {
            lock.unlock();
        }
    }

    /** Starts and records nothing more. */
    public void halt() {
        lock.barge();
        try {
            halted = true;
            attempts.stopSprints();
        } finally {
            lock.unlock();
        }
    }

    @Override
    public void close() {
        ticker.stop();
        halt();
        canceller.close();
        crew.close();
    }

    /** For a {@link ManualEngine}, before any other use. */
    void summonNobody() {
        manual = true;
    }

    List<Attempt> attempts(Predicate<Attempt> which) {
        return inspect(core -> attempts.running(which));
    }

    List<Attempt> overdue() {
        long nanos = clock.nanos();
        return inspect(core -> attempts.overdue(nanos));
    }

    /** Returns when the core next needs it. */
    long tick() {
        return call(core -> {
            long now = clock.millis();
            if (!manual) {
                pace.adapt(now);
            }
            crew.tick(now);
            core.quick(pace.isQuick());
            boolean idle = core.isEmpty() && core.started() == startedAtTick;
            startedAtTick = core.started();
            long every = pace.isQuick() ? QUICK_TICK_MILLIS : idle ? IDLE_TICK_MILLIS : TICK_MILLIS;
            return Math.min(core.tick(now), now + every);
        });
    }

    /** The hot path: under one hold of the lock, settles a runner's last attempt or batch and starts its next. */
    @Nullable
    Attempt swap(@Nullable Attempt last, Crew.Kind runner, boolean arriving, long calledAt) {
        if (lock.tryLock()) {
            return swapAndUnlock(last, runner, arriving, calledAt);
        }
        Attempt left = last != null && last.isSimplyFinished() ? last : null;
        if (left != null && !tray.leave(left)) {
            return null;
        }
        lock.lock();
        if (left != null) {
            tray.arrive();
        }
        // The lease must not be judged by a time from before a wait, in which the process may have been frozen.
        return swapAndUnlock(left != null ? null : last, runner, arriving, clock.nanos());
    }

    private @Nullable Attempt swapAndUnlock(@Nullable Attempt last, Crew.Kind runner, boolean arriving, long nanos) {
        Attempt next = null;
        long batchDue;
        Crew.Kind summoned;
        long now = nanos / Clock.NANOS_PER_MILLI;
        try {
            if (halted) {
                return null;
            }
            halted = true;
            if (last != null) {
                attempts.settle(last, now);
            }
            emptyTray(now);
            if (crew.mayWork(runner, arriving)) {
                next = attempts.start(nanos);
            }
            summoned = summonIfNeeded(now);
            batchDue = scheduler.nextBatchDue(now);
            halted = false;
        } finally {
            lock.unlock();
        }
        crew.send(summoned);
        ticker.wakeBy(arriving ? Math.min(batchDue, now + 2 * TICK_MILLIS) : batchDue);
        for (Attempt attempt = last; attempt != null; attempt = attempt.nextInBatch) {
            followUp(attempt, now);
        }
        return next;
    }

    /** Settles an attempt that has no runner. */
    void complete(Attempt attempt) {
        long now = attempt.endedAt / Clock.NANOS_PER_MILLI;
        run(core -> attempts.settle(attempt, now));
        followUp(attempt, now);
    }

    private void emptyTray(long now) {
        for (Attempt attempt = tray.poll(); attempt != null; attempt = tray.poll()) {
            attempts.settle(attempt, now);
        }
    }

    private Crew.Kind summonIfNeeded(long now) {
        return manual || crew.expectsSomeone() || !scheduler.hasWork(now) ? Crew.Kind.NOBODY : crew.summon(now);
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
