package dev.sluice.consumer.internal.attempt;

import dev.sluice.common.DeadReason;
import dev.sluice.common.internal.client.KafkaErrors;
import dev.sluice.common.internal.text.Text;
import dev.sluice.common.internal.text.Throwables;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.time.Instant;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;

/** Why a task never reached a handler. */
public final class Unrunnable extends RuntimeException {
    private static final long serialVersionUID = 1L;

    final DeadReason reason;
    final boolean isFinal;

    private Unrunnable(DeadReason reason, String message, @Nullable Throwable cause) {
        super(message, cause, false, false);
        this.reason = reason;
        this.isFinal = reason != DeadReason.UNHANDLED;
    }

    /** A decoder that could not reach its schema registry says nothing about the payload, so that is retried. */
    public static RuntimeException undecodable(Throwable cause) {
        if (cause instanceof RuntimeException failure
                && (KafkaErrors.causedBy(cause, RetriableException.class)
                        || KafkaErrors.causedBy(cause, SocketException.class)
                        || KafkaErrors.causedBy(cause, UnknownHostException.class))) {
            return failure;
        }
        return new Unrunnable(DeadReason.INVALID, Throwables.text(cause), cause);
    }

    public static Unrunnable newerFormat(String version) {
        return new Unrunnable(
                DeadReason.INVALID,
                "the task has format version " + Text.quote(version) + "; upgrade the workers, then redrive it",
                null);
    }

    public static Unrunnable unhandled(@Nullable String type) {
        String which = type == null ? "tasks that name no type" : "type " + Text.quote(type);
        return new Unrunnable(DeadReason.UNHANDLED, "this worker has no handler for " + which, null);
    }

    public static Unrunnable expired(Instant deadline) {
        return new Unrunnable(DeadReason.EXPIRED, "it had to start by " + deadline, null);
    }

    public static Unrunnable condemned() {
        return new Unrunnable(DeadReason.CRASHED, "the worker died twice while running this task alone", null);
    }
}
