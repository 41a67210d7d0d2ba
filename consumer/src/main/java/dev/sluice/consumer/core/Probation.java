package dev.sluice.consumer.core;

/**
 * Narrows down where a partition's last owner died. After one unclean exit, commits follow each other closely, so the
 * next checkpoint ends just short of the culprit. After a second, each task is noted in a commit before it starts.
 *
 * <p>It lasts until this owner is past what the last one can have been running: the attempts in its checkpoint, a few
 * more, and the time to its next commit. An exit after that is unrelated and starts the count afresh.
 */
final class Probation {
    private static final int EXTRA_ATTEMPTS = 2;
    private static final long AFTER_ORDINARY_COMMITS = 2_000;
    private static final long AFTER_HURRIED_COMMITS = 500;
    private static final long IDLE_MILLIS = 3_000;
    /** One long task must not slow its partition down for as long as it runs. */
    private static final long MAX_CARE_MILLIS = 60_000;

    private static final long NEVER = Long.MAX_VALUE;

    int crashes;

    private int toStart;
    private int watching;
    private long closesAt = NEVER;
    private long careEndsAt = NEVER;
    private long busyAt;

    Probation(int crashes, int wereRunning, long now) {
        this.crashes = crashes;
        this.toStart = wereRunning + EXTRA_ATTEMPTS;
        this.busyAt = now;
    }

    boolean hurriesCommits(long now) {
        return crashes > 0 && now < closesAt && now < careEndsAt;
    }

    boolean notesTasks(long now) {
        return crashes > 1 && hurriesCommits(now);
    }

    /** Returns whether the attempt is watched: probation outlasts it, in case it is slow to kill. */
    boolean started(long now) {
        if (crashes == 0) {
            return false;
        }
        careEndsAt = Math.min(careEndsAt, now + MAX_CARE_MILLIS);
        // Attempts that overlap the first ones are left out, or a busy partition would never be rid of them.
        boolean watched = toStart > 0 || (closesAt != NEVER && now < closesAt);
        toStart = Math.max(0, toStart - 1);
        watching += watched ? 1 : 0;
        return watched;
    }

    void watchedEnded(long now) {
        if (--watching == 0 && toStart == 0 && closesAt == NEVER) {
            closesAt = now + (crashes > 1 ? AFTER_HURRIED_COMMITS : AFTER_ORDINARY_COMMITS);
        }
    }

    /** Returns whether probation has just ended. */
    boolean tick(boolean busy, long now) {
        if (busy) {
            busyAt = now;
        }
        if (crashes == 0 || watching > 0 || (now < closesAt && now - busyAt < IDLE_MILLIS)) {
            return false;
        }
        crashes = 0;
        return true;
    }
}
