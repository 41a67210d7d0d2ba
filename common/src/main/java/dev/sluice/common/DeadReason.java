package dev.sluice.common;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** Why a task is a dead letter. */
public enum DeadReason {
    /** Its attempts are used up. */
    FAILED,
    /** The handler said it can never succeed. */
    REJECTED,
    /** It cannot be decoded, or its validator refused it. */
    INVALID,
    /** No worker that tried it had a handler for its type. */
    UNHANDLED,
    /** Its last attempt ran for too long. */
    TIMEOUT,
    /** It waited for too long and was not run. */
    EXPIRED,
    /** It kills the process that runs it. */
    CRASHED;

    /** The spelling in headers, metrics and the CLI. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    public static Optional<DeadReason> ofLabel(String label) {
        return Arrays.stream(values()).filter(r -> r.label().equals(label)).findFirst();
    }
}
