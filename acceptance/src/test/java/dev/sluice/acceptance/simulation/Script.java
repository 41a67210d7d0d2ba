package dev.sluice.acceptance.simulation;

/**
 * What a task does when it runs.
 *
 * @param failures how many attempts fail before the ending
 * @param waitMillis how long it asks to wait after each of those
 * @param stubborn whether it runs on when it is cancelled
 */
record Script(Kind kind, int millis, int failures, int waitMillis, Ending ending, boolean stubborn) {
    enum Ending {
        SUCCEEDS,
        REJECTS,
        KILLS
    }

    static Script succeeds(Kind kind, int millis) {
        return new Script(kind, millis, 0, 0, Ending.SUCCEEDS, false);
    }
}
