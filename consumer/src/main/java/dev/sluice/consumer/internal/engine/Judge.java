package dev.sluice.consumer.internal.engine;

import dev.sluice.common.DeadReason;
import dev.sluice.common.TaskState;
import dev.sluice.common.internal.text.Durations;
import dev.sluice.common.internal.wire.FailedAttempt;
import dev.sluice.consumer.CancelReason;
import dev.sluice.consumer.Verdict;
import dev.sluice.consumer.internal.attempt.Failure;
import dev.sluice.consumer.internal.observe.TaskLog;
import dev.sluice.consumer.internal.threads.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Decides the outcome of an attempt that has ended, and logs, counts and reports it. Thread-safe. */
class Judge {
    /** An unordered task with a shorter wait stays in memory: a trip through the delay topic would take as long. */
    private static final Duration SHORTEST_DELAY = Duration.ofSeconds(2);

    private final Clock clock;
    private final TaskLog log = new TaskLog();

    Judge(Clock clock) {
        this.clock = clock;
    }

    /** Records the wait and the run of an attempt or batch that has ended, as far as it was sampled. */
    void time(Attempt first) {
        for (Attempt attempt = first; attempt != null; attempt = attempt.nextInBatch) {
            if (attempt.timed) {
                long timestamp = attempt.delivery.record.timestamp();
                boolean waited = attempt.isFirstHere() && timestamp > 0;
                long waitMillis = waited ? Math.max(0, clock.wallMillis(first.startedAt) - timestamp) : -1;
                attempt.delivery.route.meters().timed(waitMillis, first.endedAt - first.startedAt);
            }
        }
    }

    Outcome judge(Attempt attempt, long now) {
        Delivery task = attempt.delivery;
        // A handler that returns once cancelled may have given up half way, so that is not a success.
        if (attempt.thrown != null || attempt.cancellation().isPresent()) {
            return unsuccessful(attempt, now);
        }
        task.route.meters().succeeded();
        if (task.breaker != null) {
            task.breaker.succeeded();
        }
        return attempt.tracker == null ? Outcome.FINISHED : attempt.tracker.succeeded(attempt.result());
    }

    private Outcome unsuccessful(Attempt attempt, long now) {
        Delivery task = attempt.delivery;
        CancelReason cancellation = attempt.cancellation().orElse(null);
        if (cancellation == CancelReason.CANCELLED || task.isCancelled()) {
            task.route.meters().cancelled();
            attempt.ending = "cancelled";
            return attempt.tracker == null ? Outcome.FINISHED : attempt.tracker.cancelled();
        }
        Throwable thrown = attempt.thrown;
        if (cancellation == CancelReason.TIMEOUT) {
            return failed(attempt, Failure.timeout(task.route.policy().timeout(), thrown), now);
        }
        if (cancellation != null || thrown == null) {
            return calledOff(attempt, new Outcome.PutBack());
        }
        Failure failure = Failure.of(thrown);
        if (failure.verdict() == Verdict.Kind.STOP_WORKER) {
            return calledOff(attempt, new Outcome.StopWorker(failure.error()));
        }
        if (failure.verdict() == Verdict.Kind.POSTPONE) {
            task.route.meters().postponed();
            attempt.ending = "postponed";
            report(attempt, TaskState.QUEUED, "postponed");
            return again(attempt, Objects.requireNonNull(failure.delay()), false);
        }
        if (!attempt.alone && failure.outOfMemory()) {
            log.warn(() ->
                    "task " + attempt + " ran out of memory; it will run again alone, to see whether it is the cause");
            return calledOff(attempt, new Outcome.Suspect());
        }
        return failed(attempt, failure, now);
    }

    private static Outcome calledOff(Attempt attempt, Outcome outcome) {
        attempt.delivery.route.meters().interrupted();
        attempt.ending = "interrupted";
        report(attempt, TaskState.QUEUED, null);
        return outcome;
    }

    private Outcome failed(Attempt attempt, Failure failure, long now) {
        Delivery task = attempt.delivery;
        attempt.failure = failure;
        var retry = task.route.policy().retry();
        int number = attempt.attempt();
        boolean excused = task.breaker != null && failure.mayBeOutage() && task.breaker.excuses(number == 1);
        Instant at = Instant.ofEpochMilli(clock.wallMillis(now));
        if (!excused) {
            task.history = FailedAttempt.append(task.history, List.of(new FailedAttempt(number, at, failure.error())));
        }
        Duration ran = Duration.ofNanos(now - attempt.startedAt);
        if (!excused && (failure.isFinal() || number >= retry.maxAttempts())) {
            log.warn(() -> failure.describe(attempt.toString(), ran) + "; dead-lettering it as "
                    + failure.reason().label());
            attempt.ending = "dead";
            return dead(attempt, failure, at);
        }
        Duration wait = failure.delay() != null ? failure.delay() : retry.waitAfter(number);
        log.warn(() -> failure.describe(attempt.toString(), ran) + "; retrying in " + Durations.format(wait));
        task.route.meters().retried();
        attempt.ending = "retried";
        report(attempt, TaskState.RETRYING, failure.error());
        return again(attempt, wait, !excused);
    }

    private static Outcome dead(Attempt attempt, Failure failure, Instant at) {
        Delivery task = attempt.delivery;
        // A task that expired did not run this time.
        int attempts = attempt.attempt() - (failure.reason() == DeadReason.EXPIRED ? 1 : 0);
        var headers = task.envelope()
                .after(attempts, task.history)
                .toDeadLetter(failure.reason(), failure.error(), failure.stack(), at);
        Tracker tracker = attempt.tracker;
        return new Outcome.Forward(() -> {
            CompletableFuture<?> written = task.route
                    .destinations()
                    .deadLetter(task, headers)
                    .thenRun(() -> task.route.meters().dead(failure.reason()));
            return tracker == null
                    ? written
                    : written.thenCompose(done -> tracker.dead(failure.reason(), failure.error()));
        });
    }

    private static Outcome again(Attempt attempt, Duration wait, boolean spendsAttempt) {
        Delivery task = attempt.delivery;
        if (task.ordered() || wait.compareTo(SHORTEST_DELAY) < 0) {
            return new Outcome.Retry(wait.toMillis(), spendsAttempt);
        }
        Instant due = task.route.clock().instant().plus(wait);
        var headers = task.envelope()
                .after(attempt.attempt() - (spendsAttempt ? 0 : 1), task.history)
                .toRetry(due);
        return new Outcome.Forward(() -> task.route.destinations().delay(task, headers, due));
    }

    private static void report(Attempt attempt, TaskState state, @Nullable String why) {
        if (attempt.tracker != null) {
            attempt.tracker.waiting(state, why);
        }
    }
}
