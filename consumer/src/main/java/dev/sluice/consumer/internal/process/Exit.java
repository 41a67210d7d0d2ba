package dev.sluice.consumer.internal.process;

import dev.sluice.consumer.Verdict;
import dev.sluice.consumer.internal.attempt.PrintedStack;
import java.util.function.BiFunction;

/**
 * How a child ended. As in a shell, death by signal n is status 128 + n.
 *
 * @param error the line of stderr that names the error
 */
record Exit(int status, String error, String stderr) {
    private static final int SIGNAL_BASE = 128;
    private static final int MAX_SIGNAL = 64;

    boolean bySignal() {
        return status > SIGNAL_BASE && status <= SIGNAL_BASE + MAX_SIGNAL;
    }

    /** SIGHUP, SIGINT or SIGTERM: what a terminal or a service manager sends to a worker and its children alike. */
    boolean byStopSignal() {
        return status == SIGNAL_BASE + 1 || status == SIGNAL_BASE + 2 || status == SIGNAL_BASE + 15;
    }

    /** The shell's "not executable" or "not found". */
    boolean couldNotStart() {
        return status == 126 || status == 127;
    }

    String describe() {
        return "exit status " + status + (bySignal() ? " (signal " + (status - SIGNAL_BASE) + ")" : "")
                + (error.isEmpty() ? "" : ": " + error);
    }

    /** A verdict that has stderr for its stack. */
    Verdict as(BiFunction<String, Throwable, Verdict> verdict, String preface) {
        String why = preface + describe();
        return verdict.apply(why, new PrintedStack(why, stderr));
    }
}
