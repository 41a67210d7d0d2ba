package dev.sluice.consumer.internal.attempt;

import dev.sluice.common.DeadReason;
import dev.sluice.common.internal.text.Text;
import dev.sluice.consumer.Verdict;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a handler threw in a child JVM, as text that the worker turns into something it judges the same way.
 *
 * @param verdict null if none was thrown
 */
public record RemoteFailure(
        Verdict.@Nullable Kind verdict,
        boolean invalid,
        String error,
        String stack,
        @Nullable Duration delay) {
    /** More than a dead letter keeps. */
    private static final int MAX_TEXT = 16 << 10;

    /** Throws any {@link OutOfMemoryError} among the causes, after which a JVM is not fit for another task. */
    public static RemoteFailure of(Throwable thrown) {
        OutOfMemoryError exhausted = Failure.find(thrown, OutOfMemoryError.class);
        if (exhausted != null) {
            throw exhausted;
        }
        Failure failure = Failure.of(thrown);
        Verdict verdict = Failure.find(thrown, Verdict.class);
        return new RemoteFailure(
                verdict == null ? null : verdict.kind(),
                failure.reason() == DeadReason.INVALID,
                Text.cap(failure.error(), MAX_TEXT),
                Text.cap(failure.stack(), MAX_TEXT),
                failure.delay());
    }

    public RuntimeException toException() {
        Thrown cause = new Thrown(error, stack);
        if (invalid) {
            return Unrunnable.undecodable(cause);
        }
        if (verdict == null) {
            return cause;
        }
        return switch (verdict) {
            case REJECT -> Verdict.reject(error, cause);
            case RETRY -> delay == null ? Verdict.retry(error) : Verdict.retryAfter(delay, error);
            case POSTPONE -> Verdict.postpone(Objects.requireNonNull(delay));
            case CRASHED -> Verdict.crashed(error);
            case STOP_WORKER -> Verdict.stopWorker(error);
        };
    }

    /** Prints as the original did. */
    @SuppressWarnings("OverrideThrowableToString") // The text already names the original's class.
    private static final class Thrown extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private final String stack;

        Thrown(String error, String stack) {
            super(error, null, false, false);
            this.stack = stack;
        }

        @Override
        public String toString() {
            return Failure.messageOf(this);
        }

        @Override
        public void printStackTrace(PrintWriter out) {
            out.print(stack);
        }
    }
}
