package dev.sluice.consumer.run;

import dev.sluice.common.DeadReason;
import dev.sluice.common.text.Durations;
import dev.sluice.common.text.Text;
import dev.sluice.common.wire.Envelope;
import dev.sluice.common.wire.FailedAttempt;
import dev.sluice.consumer.CancelReason;
import dev.sluice.consumer.Verdict;
import dev.sluice.consumer.observe.TaskLog;
import dev.sluice.consumer.observe.TaskMeters;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides the outcome of an attempt that has ended, and logs and counts it. Thread-safe. */
final class Judge {
    /** An unordered task with a shorter wait stays in memory: a trip through the delay topic would take as long. */
    private static final Duration SHORTEST_DELAY = Duration.ofSeconds(2);

    private static final int MAX_CAUSES = 20;

    /** @param reason what the task is dead of, if this was its last attempt */
    private record Failure(
            DeadReason reason,
            String error,
            @Nullable Throwable cause,
            @Nullable Duration delay) {}

    private final Clock clock;
    private final TaskLog log = new TaskLog();

    Judge(Clock clock) {
        this.clock = clock;
    }

    Outcome judge(Attempt attempt, @Nullable Throwable thrown, long now) {
        TaskMeters meters = attempt.delivery.route.meters();
        if (attempt.timed) {
            long startedMillis = clock.wallMillis(attempt.startedAt);
            long timestamp = attempt.delivery.record.timestamp();
            meters.timed(
                    attempt.isFirstHere() && timestamp > 0 ? Math.max(0, startedMillis - timestamp) : -1,
                    now - attempt.startedAt);
        }
        CancelReason cancelled = attempt.cancellation().orElse(null);
        // A handler that returns once cancelled may have given up half way, so that is not a success.
        if (cancelled == CancelReason.TIMEOUT) {
            String error = "timed out after "
                    + Durations.format(attempt.delivery.route.policy().timeout());
            return failed(attempt, new Failure(DeadReason.TIMEOUT, error, thrown, null), now);
        }
        if (cancelled != null) {
            meters.interrupted();
            return new Outcome.PutBack();
        }
        if (thrown == null) {
            meters.succeeded();
            return Outcome.FINISHED;
        }
        return threw(
                attempt,
                thrown instanceof CompletionException && thrown.getCause() != null ? thrown.getCause() : thrown,
                now);
    }

    private Outcome threw(Attempt attempt, Throwable thrown, long now) {
        if (thrown instanceof Unrunnable unrunnable) {
            return failed(attempt, new Failure(unrunnable.reason, messageOf(thrown), thrown.getCause(), null), now);
        }
        Verdict verdict = find(thrown, Verdict.class);
        if (verdict != null) {
            return obey(attempt, verdict, now);
        }
        if (find(thrown, OutOfMemoryError.class) == null) {
            return failed(attempt, new Failure(DeadReason.FAILED, thrown.toString(), thrown, null), now);
        }
        if (attempt.alone) {
            return failed(attempt, new Failure(DeadReason.CRASHED, thrown.toString(), thrown, null), now);
        }
        log.warn(() ->
                "task " + attempt + " ran out of memory; it will run again alone, to see whether it is the cause");
        attempt.delivery.route.meters().interrupted();
        return new Outcome.Suspect();
    }

    private Outcome obey(Attempt attempt, Verdict verdict, long now) {
        String why = messageOf(verdict);
        Duration delay = verdict.delay().orElse(null);
        return switch (verdict.kind()) {
            case REJECT -> failed(attempt, new Failure(DeadReason.REJECTED, why, verdict.getCause(), null), now);
            case RETRY -> failed(attempt, new Failure(DeadReason.FAILED, why, null, delay), now);
            case CRASHED -> failed(attempt, new Failure(DeadReason.CRASHED, why, null, null), now);
            case STOP_WORKER -> new Outcome.StopWorker(why);
            case POSTPONE -> {
                attempt.delivery.route.meters().postponed();
                yield again(attempt, Objects.requireNonNull(delay), false);
            }
        };
    }

    private Outcome failed(Attempt attempt, Failure failure, long now) {
        Delivery delivery = attempt.delivery;
        Route route = delivery.route;
        int number = attempt.attempt();
        Instant at = Instant.ofEpochMilli(clock.wallMillis(now));
        delivery.history =
                FailedAttempt.append(delivery.history, List.of(new FailedAttempt(number, at, failure.error())));
        boolean hopeless = failure.reason() == DeadReason.REJECTED
                || failure.reason() == DeadReason.INVALID
                || attempt.isCondemned();
        if (!hopeless && number < route.policy().retry().maxAttempts()) {
            Duration wait = failure.delay() != null
                    ? failure.delay()
                    : route.policy().retry().waitAfter(number);
            log.warn(() -> describe(attempt, failure, now) + "; retrying in " + Durations.format(wait));
            route.meters().retried();
            return again(attempt, wait, true);
        }
        log.warn(() -> describe(attempt, failure, now) + "; dead-lettering it as "
                + failure.reason().label());
        var headers = envelope(delivery, number)
                .toDeadLetter(failure.reason(), failure.error(), stackOf(failure.cause()), at);
        return new Outcome.Forward(() -> route.destinations()
                .deadLetter(delivery, headers)
                .thenRun(() -> route.meters().dead(failure.reason())));
    }

    private Outcome again(Attempt attempt, Duration wait, boolean spendsAttempt) {
        Delivery delivery = attempt.delivery;
        if (delivery.ordered() || wait.compareTo(SHORTEST_DELAY) < 0) {
            return new Outcome.Retry(wait.toMillis(), spendsAttempt);
        }
        Instant due = Instant.ofEpochMilli(clock.wallMillis(clock.nanos()) + 1).plus(wait);
        var headers =
                envelope(delivery, attempt.attempt() - (spendsAttempt ? 0 : 1)).toRetry(due);
        return new Outcome.Forward(() -> delivery.route.destinations().delay(delivery, headers, due));
    }

    private static Envelope envelope(Delivery delivery, int attempts) {
        return delivery.envelope().after(attempts, delivery.history);
    }

    private static String describe(Attempt attempt, Failure failure, long now) {
        // A decoder's message quotes the payload, which stays out of logs.
        String error = failure.reason() == DeadReason.INVALID && failure.cause() != null
                ? failure.cause().getClass().getName()
                : Text.line(Text.cap(failure.error(), 300));
        return "task " + attempt + " failed after " + Durations.format(Duration.ofNanos(now - attempt.startedAt)) + ": "
                + error;
    }

    private static <E extends Throwable> @Nullable E find(Throwable thrown, Class<E> kind) {
        return Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
                .limit(MAX_CAUSES)
                .filter(kind::isInstance)
                .map(kind::cast)
                .findFirst()
                .orElse(null);
    }

    private static String messageOf(Throwable thrown) {
        return Objects.requireNonNullElse(thrown.getMessage(), "no reason given");
    }

    private static String stackOf(@Nullable Throwable thrown) {
        StringWriter text = new StringWriter();
        if (thrown != null) {
            thrown.printStackTrace(new PrintWriter(text));
        }
        return text.toString();
    }
}
