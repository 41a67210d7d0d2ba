package dev.sluice.cli.shell;

/** The user's requests to stop: SIGINT, SIGTERM and SIGHUP. */
public interface Signals {
    /** Runs {@code action}, on another thread, at the first request. A second request ends the process at once. */
    void onStop(Runnable action);
}
