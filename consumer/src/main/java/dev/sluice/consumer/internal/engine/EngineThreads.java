package dev.sluice.consumer.internal.engine;

import java.util.concurrent.Executor;

/** What moves an engine: real threads in a worker, or the calling thread in the test kit. No call may block. */
public interface EngineThreads {
    /** How many virtual threads can compute at once, or 0 if there are none. */
    int carriers();

    /** Whether runners run at the same time as each other and as the readers. */
    boolean isParallel();

    /** Has some thread call {@code while (runner.next()) runner.run();}. If none can be had, the engine asks again. */
    void start(Runner runner);

    /** {@link Engine#tick} should be called by then, in the clock's milliseconds. */
    void tickBy(long due);

    /** For users' callbacks, which may block. */
    Executor callbacks();
}
