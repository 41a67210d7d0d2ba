package dev.sluice.consumer.internal.process;

/** How a child ended. As in a shell, death by signal n is status 128 + n. */
record Exit(int status, String stderr) {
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
                + (stderr.isEmpty() ? "" : ": " + stderr);
    }
}
