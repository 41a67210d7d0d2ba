package dev.sluice.consumer.internal.engine;

import dev.sluice.consumer.internal.threads.Clock;
import dev.sluice.consumer.internal.threads.Service;
import dev.sluice.consumer.internal.threads.Supervisor;
import dev.sluice.consumer.internal.threads.Threads;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;

/** A worker's real threads for its engine: the runners, the timer, and those for callbacks. */
public final class WorkerThreads extends Service implements EngineThreads, AutoCloseable {
    private static final long IDLE_TICK_MILLIS = 250;

    private final Clock clock;
    private final Engine engine;
    private final ClassLoader loader = Thread.currentThread().getContextClassLoader();
    private final ExecutorService platform = Threads.asNeeded("sluice-task", Duration.ofMinutes(1));
    private final ExecutorService virtual = Threads.HAS_VIRTUAL ? Threads.virtualForHandlers() : platform;
    private final ExecutorService callbacks = Threads.asNeeded("sluice-cancel", Duration.ofSeconds(5));
    /** When the timer will next look at the core. {@code Long.MAX_VALUE} while it is finding that out. */
    private volatile long wakesAt = Long.MAX_VALUE;

    /** Handlers get the calling thread's context class loader. */
    public WorkerThreads(int concurrency, Clock clock, Supervisor supervisor) {
        super("sluice-timer", supervisor);
        this.clock = clock;
        this.engine = new Engine(concurrency, clock, this, supervisor);
    }

    public Engine engine() {
        return engine;
    }

    @Override
    public int carriers() {
        return Threads.HAS_VIRTUAL ? Runtime.getRuntime().availableProcessors() : 0;
    }

    @Override
    public boolean isParallel() {
        return true;
    }

    @Override
    public void start(Runner runner) {
        try {
            (runner.isVirtual() ? virtual : platform).execute(() -> drive(runner));
        } catch (RejectedExecutionException | OutOfMemoryError e) {
            // Closed, or out of threads. The runners there are carry on, and a later tick finds this one overdue.
        }
    }

    @Override
    public void tickBy(long due) {
        if (due < wakesAt) {
            wake();
        }
    }

    @Override
    public Executor callbacks() {
        return callbacks;
    }

    @Override
    public void close() {
        stop();
        engine.halt();
        engine.cancelAll();
        // The callbacks' threads end by themselves, and may yet have to cancel a stage.
        virtual.shutdown();
        platform.shutdown();
    }

    @Override
    protected void step() {
        wakesAt = Long.MAX_VALUE;
        Engine.Tick tick = engine.tick();
        long now = clock.millis();
        long next = Math.min(
                tick.dueNanos() / Clock.NANOS_PER_MILLI + 1,
                now + (tick.idle() ? IDLE_TICK_MILLIS : Engine.TICK_MILLIS));
        wakesAt = next;
        restNanos(Math.min(tick.dueNanos(), next * Clock.NANOS_PER_MILLI) - clock.nanos());
    }

    private void drive(Runner runner) {
        Thread thread = Thread.currentThread();
        while (runner.next()) {
            // The last handler may have changed it.
            if (thread.getContextClassLoader() != loader) {
                thread.setContextClassLoader(loader);
            }
            runner.run();
        }
    }
}
