package dev.sluice.consumer.internal.attempt;

import dev.sluice.common.internal.text.Durations;
import dev.sluice.consumer.CancelReason;
import dev.sluice.consumer.internal.threads.Clock;
import dev.sluice.consumer.internal.threads.Supervisor;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows the stages of asynchronous handlers. An attempt ends when its stage does, even if it was cancelled:
 * cancelling a stage would end it at once and leave its work running, beside its key's next task. Thread-safe.
 */
public final class Stages {
    /** How long a stage has to end once its attempt is cancelled. */
    static final Duration GRACE = Duration.ofSeconds(30);

    /** If the key is about to go to another worker anyway, cancelling the stage is the last chance to stop its work. */
    private static final Duration GRACE_AT_HANDOVER = Duration.ofMillis(2_500);

    private static final Logger LOG = LoggerFactory.getLogger(Stages.class);

    private final Clock clock;
    private final Executor callbacks;
    private final Supervisor supervisor;
    private final Consumer<Attempt> onDecided;

    /** @param callbacks runs users' code that may block */
    public Stages(Clock clock, Executor callbacks, Supervisor supervisor, Consumer<Attempt> onDecided) {
        this.clock = clock;
        this.callbacks = callbacks;
        this.supervisor = supervisor;
        this.onDecided = onDecided;
    }

    void follow(Attempt attempt, CompletionStage<?> stage) {
        attempt.onCancel(reason -> {
            Duration grace =
                    reason == CancelReason.REVOKED || reason == CancelReason.SHUTDOWN ? GRACE_AT_HANDOVER : GRACE;
            clock.after(grace, () -> callbacks.execute(() -> giveUp(attempt, stage, grace)));
        });
        try {
            // Not whenComplete, which would wrap the user's throwable and so call its toString.
            var unused = stage.handle((result, thrown) -> end(attempt, result, thrown));
        } catch (Throwable e) {
            end(attempt, null, e);
        }
    }

    private void giveUp(Attempt attempt, CompletionStage<?> stage, Duration grace) {
        CompletableFuture<?> callbacksDone = attempt.endElsewhere();
        if (callbacksDone != null) {
            LOG.warn(
                    "task {} was cancelled {} ago and its stage has not ended; cancelling the stage, and moving on without it",
                    attempt,
                    Durations.format(grace));
            try {
                stage.toCompletableFuture().cancel(true);
            } catch (Throwable e) {
                // Not every stage can be cancelled. Its outcome is ignored all the same.
            }
            var unused = callbacksDone.thenRun(() -> decide(attempt));
        }
    }

    /** Returns whether this was the first end of the attempt, which is the one that counts. */
    private boolean end(Attempt attempt, @Nullable Object result, @Nullable Throwable thrown) {
        CompletableFuture<?> callbacksDone = attempt.endElsewhere();
        if (callbacksDone == null) {
            return false;
        }
        if (result != null) {
            attempt.result(result);
        }
        // What an interceptor threw after it had started the handler comes first.
        attempt.thrown = attempt.thrown != null ? attempt.thrown : thrown;
        var unused = callbacksDone.thenRun(() -> decide(attempt));
        return true;
    }

    /** Runs in a future's callback, which would swallow a failure. */
    private void decide(Attempt attempt) {
        try {
            attempt.task.route.handler().finish(attempt);
            onDecided.accept(attempt);
        } catch (Throwable e) {
            supervisor.abort(e);
        }
    }
}
