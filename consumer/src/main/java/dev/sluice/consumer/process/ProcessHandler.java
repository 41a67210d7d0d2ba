package dev.sluice.consumer.process;

import dev.sluice.consumer.Handler;
import java.util.concurrent.CompletionStage;

/** A handler that runs tasks in child processes. Close it after its worker; no child outlives it. */
public sealed interface ProcessHandler extends Handler<byte[]>, AutoCloseable permits ExecHandler, PoolHandler {
    /**
     * Completes with a one-line message if the command proves unable to start. Every task then stops the worker, so
     * only a caller that wants to learn of it while the queue is empty needs this.
     */
    CompletionStage<String> broken();

    /**
     * Says that the worker has been told to stop, so that a child which gets the same signal costs its task no attempt.
     * Not needed where the worker is closed by a shutdown hook.
     */
    void stopping();

    @Override
    void close();
}
