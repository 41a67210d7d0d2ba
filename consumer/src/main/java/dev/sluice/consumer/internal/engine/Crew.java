package dev.sluice.consumer.internal.engine;

import dev.sluice.consumer.internal.threads.Threads;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;

/**
 * Decides which threads run handlers. Runners are summoned one at a time and only while a job is waiting, and each
 * goes on taking jobs until there is none. Guarded by the engine's lock, except {@link #send}.
 *
 * <p>A virtual thread keeps its carrier until it blocks or ends. So that quick tasks cannot shut out those waking from
 * I/O, a few runners end at every tick. So that long computations cannot shut out all other tasks, platform threads
 * stand in while no virtual thread gets to start.
 */
final class Crew implements AutoCloseable {
    enum Kind {
        NOBODY,
        VIRTUAL,
        PLATFORM
    }

    private static final long OVERDUE_MILLIS = 250;

    private final ExecutorService platformThreads = Threads.asNeeded("sluice-task");
    private final ExecutorService virtualThreads = Threads.HAS_VIRTUAL ? Threads.virtualForHandlers() : platformThreads;
    private final int carriers = Threads.HAS_VIRTUAL ? Runtime.getRuntime().availableProcessors() : 0;
    private final Runnable virtualRunner;
    private final Runnable platformRunner;

    private Kind preferred = Threads.HAS_VIRTUAL ? Kind.VIRTUAL : Kind.PLATFORM;
    private Kind expected = Kind.NOBODY;
    private long summonedAt;
    private int toRetire;

    Crew(Runner runner) {
        virtualRunner = () -> runner.run(Kind.VIRTUAL);
        platformRunner = () -> runner.run(Kind.PLATFORM);
    }

    boolean expectsSomeone() {
        return expected != Kind.NOBODY;
    }

    /** The caller passes the answer to {@link #send} once it has let go of the lock. */
    Kind summon(long now) {
        expected = preferred;
        summonedAt = now;
        return expected;
    }

    void send(Kind kind) {
        try {
            if (kind == Kind.VIRTUAL) {
                virtualThreads.execute(virtualRunner);
            } else if (kind == Kind.PLATFORM) {
                platformThreads.execute(platformRunner);
            }
        } catch (RejectedExecutionException | OutOfMemoryError e) {
            // Closed, or out of threads. The runners there are carry on, and a later tick finds this one overdue.
        }
    }

    /** Whether a runner should take another job. */
    boolean mayWork(Kind runner, boolean arriving) {
        if (arriving) {
            expected = expected == runner ? Kind.NOBODY : expected;
            preferred = runner == Kind.VIRTUAL ? runner : preferred;
            return true;
        }
        if (toRetire > 0 && runner == Kind.VIRTUAL) {
            toRetire--;
            return false;
        }
        return runner == Kind.VIRTUAL || preferred == Kind.PLATFORM;
    }

    void tick(long now) {
        toRetire = carriers;
        if (expected != Kind.NOBODY && now - summonedAt > OVERDUE_MILLIS) {
            // The late virtual runner ends this when it arrives.
            preferred = expected == Kind.VIRTUAL ? Kind.PLATFORM : preferred;
            expected = Kind.NOBODY;
        }
    }

    @Override
    public void close() {
        virtualThreads.shutdown();
        platformThreads.shutdown();
    }
}
