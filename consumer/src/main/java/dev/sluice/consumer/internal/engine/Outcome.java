package dev.sluice.consumer.internal.engine;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** What becomes of a task after an attempt. */
sealed interface Outcome {
    Outcome FINISHED = new Finished();

    record Finished() implements Outcome {}

    /** It waits in its lane. */
    record Retry(long waitMillis, boolean spendsAttempt) implements Outcome {
        long due(long now) {
            // One more, because now is rounded down and a retry is never early.
            return now + waitMillis + 1;
        }
    }

    /** It goes to another topic, and is finished when the future is. */
    record Forward(Supplier<CompletableFuture<?>> send) implements Outcome {}

    /** The attempt was called off. */
    record PutBack() implements Outcome {}

    /** It runs again alone. */
    record Suspect() implements Outcome {}

    /** As {@link PutBack}, and the worker stops. */
    record StopWorker(String why) implements Outcome {}
}
