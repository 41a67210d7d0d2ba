package dev.sluice.consumer.internal.delay;

import dev.sluice.consumer.internal.threads.Clock;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A line of work that shares its thread with others. Its one next step waits for a call to end, or for a time. */
final class Steps {
    private final Clock clock;
    private final Runnable wake;
    private @Nullable CompletableFuture<Runnable> next;
    private long notBefore;

    /** {@code wake} tells the thread that a call has ended. */
    Steps(Clock clock, Runnable wake) {
        this.clock = clock;
        this.wake = wake;
    }

    <T> void await(CompletableFuture<T> call, Consumer<T> then, Consumer<Throwable> otherwise) {
        CompletableFuture<Runnable> step = call.handle(
                (answer, error) -> error == null ? () -> then.accept(answer) : () -> otherwise.accept(error));
        var unused = step.thenRun(wake);
        next = step;
        notBefore = 0;
    }

    void after(long millis, Runnable step) {
        next = CompletableFuture.completedFuture(step);
        notBefore = clock.millis() + millis;
    }

    /** Ends a wait for a time. */
    void hurry() {
        notBefore = 0;
    }

    void abandon() {
        next = null;
        notBefore = 0;
    }

    boolean isIdle() {
        return next == null;
    }

    /** Runs each step that is ready. */
    void run() {
        while (next != null && next.isDone() && clock.millis() >= notBefore) {
            Runnable step = next.join();
            next = null;
            step.run();
        }
    }

    /** How long until {@link #run} has a step, unless a call ends first. */
    long millisToNext() {
        return next != null && next.isDone() ? Math.max(0, notBefore - clock.millis()) : Long.MAX_VALUE;
    }
}
