package dev.sluice.consumer.internal.attempt;

import dev.sluice.common.DeadReason;
import dev.sluice.common.internal.text.Durations;
import dev.sluice.common.internal.text.Text;
import dev.sluice.consumer.Verdict;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * What went wrong in an attempt.
 *
 * @param reason what the task is dead of, if this was its last attempt
 * @param isFinal whether no other attempt could do better
 * @param delay the wait that the handler asked for
 */
public record Failure(
        DeadReason reason,
        boolean isFinal,
        String error,
        @Nullable Throwable cause,
        @Nullable Duration delay) {
    private static final int MAX_CAUSES = 20;

    public static Failure timeout(Duration limit, @Nullable Throwable thrown) {
        return new Failure(DeadReason.TIMEOUT, false, "timed out after " + Durations.format(limit), thrown, null);
    }

    public static Failure of(Throwable thrown) {
        if (thrown instanceof Unrunnable unrunnable) {
            boolean isFinal = unrunnable.reason != DeadReason.UNHANDLED;
            return new Failure(unrunnable.reason, isFinal, messageOf(thrown), thrown.getCause(), null);
        }
        Verdict verdict = find(thrown, Verdict.class);
        if (verdict != null) {
            DeadReason reason = switch (verdict.kind()) {
                case REJECT -> DeadReason.REJECTED;
                case CRASHED -> DeadReason.CRASHED;
                default -> DeadReason.FAILED;
            };
            return new Failure(
                    reason,
                    reason == DeadReason.REJECTED,
                    messageOf(verdict),
                    verdict.getCause(),
                    verdict.delay().orElse(null));
        }
        Throwable cause =
                thrown instanceof CompletionException && thrown.getCause() != null ? thrown.getCause() : thrown;
        DeadReason reason = find(cause, OutOfMemoryError.class) == null ? DeadReason.FAILED : DeadReason.CRASHED;
        return new Failure(reason, false, textOf(cause), cause, null);
    }

    public static <E extends Throwable> @Nullable E find(Throwable thrown, Class<E> kind) {
        Throwable cause = thrown;
        for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++, cause = cause.getCause()) {
            if (kind.isInstance(cause)) {
                return kind.cast(cause);
            }
        }
        return null;
    }

    public static String messageOf(Throwable thrown) {
        return Objects.requireNonNullElse(thrown.getMessage(), "no reason given");
    }

    /** Whether a dependency that is down could be the cause. */
    public boolean mayBeOutage() {
        return reason == DeadReason.FAILED || reason == DeadReason.TIMEOUT;
    }

    public String stack() {
        StringWriter text = new StringWriter();
        try {
            if (cause != null) {
                cause.printStackTrace(new PrintWriter(text));
            }
        } catch (RuntimeException e) {
            // As in textOf. What was printed until then is kept.
        }
        return text.toString();
    }

    /** An exception's message is its author's code, and can fail too. */
    public static String textOf(Throwable thrown) {
        try {
            return Objects.requireNonNull(thrown.toString());
        } catch (RuntimeException e) {
            return thrown.getClass().getName();
        }
    }

    /** For the log. A decoder's message quotes the payload, so only its class is named. */
    public String describe(String task, Duration ran) {
        String what =
                reason == DeadReason.INVALID && cause != null ? cause.getClass().getName() : Text.line(error, 300);
        return "task " + task + " failed after " + Durations.format(ran) + ": " + what;
    }
}
