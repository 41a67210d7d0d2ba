package dev.sluice.consumer.internal.schedule;

import dev.sluice.common.internal.checkpoint.Checkpoint.Held;
import dev.sluice.common.internal.checkpoint.Checkpoint.Trial;
import org.jspecify.annotations.Nullable;

/**
 * The case against one task as a killer of workers. A task is <em>noted</em> in a commit before it starts. If its worker
 * then dies, the next owner reads that as a strike. A death while the task was held back takes one away.
 */
final class Suspicion {
    /** It was running when a worker died, like many others. */
    static final int SUSPECTED = 1;
    /** It was on trial when a worker died. */
    static final int ACCUSED = 2;
    /** It was the only one on trial when a worker died, which had lived long without it. */
    static final int CONDEMNED = 3;

    /** A commit is up to a second old, so a worker has lived that much longer than its last one says. */
    private static final long SLACK_MILLIS = 1_000;
    /** A task that waited longer than this to start, as in a pause, is taken to have waited this long. */
    private static final long LONGEST_LEAD_MILLIS = 60_000;

    int strikes;
    boolean noted;
    /** Whether a death during this run condemns it. */
    boolean decisive;
    /** When it was last noted. */
    long startedAt;
    /** The longest that a worker lived which died while running it. */
    long life;
    /** Whether it came in a checkpoint, perhaps with others that are still being read back. */
    boolean inherited;
    /** How much of its control it has had under earlier owners, which gave it up in good health. */
    long heldBack;

    /** What a checkpoint says of a lane, in the light of how its writer ended. */
    static @Nullable Suspicion read(Held held, boolean crashed, long wallOffset) {
        Trial trial = held.extras().trial();
        int strikes = held.strikes();
        if (crashed && held.noted()) {
            strikes = trial != null && trial.decisive() ? CONDEMNED : Math.min(ACCUSED, strikes + 1);
        } else if (crashed && strikes > SUSPECTED) {
            strikes--;
        }
        if (strikes == 0) {
            return null;
        }
        Suspicion suspicion = new Suspicion();
        suspicion.strikes = strikes;
        suspicion.inherited = true;
        if (trial != null) {
            suspicion.startedAt = trial.startedMillis() - wallOffset;
            suspicion.life = trial.lifeMillis();
            suspicion.heldBack = crashed ? 0 : trial.heldBackMillis();
        }
        return suspicion;
    }

    /** For a checkpoint, which is the last word if the worker dies now. */
    Trial trial(boolean clean, long takenAt, long now, long wallOffset) {
        // A suspect's wait for its trial says nothing of how long workers live.
        long lead = strikes > 0 ? 0 : Math.min(startedAt - takenAt, LONGEST_LEAD_MILLIS);
        long lived = noted && !clean && !decisive ? now - startedAt + lead : 0;
        return new Trial(
                Math.max(0, startedAt + wallOffset),
                Math.max(life, lived),
                noted && decisive,
                clean && !noted && strikes >= ACCUSED ? Math.max(0, heldBack + now - takenAt) : 0);
    }

    /** How long this owner must live without the task, before its death can be put down to it. */
    long controlMillis() {
        // However long the others lived, this one may be the worker that dies by itself.
        return Math.max(3 * (life + SLACK_MILLIS) - heldBack, 3 * (life + SLACK_MILLIS) / 2);
    }

    /** How long a worker must live with the task running, to clear it. */
    long trialMillis() {
        return 2 * (life + SLACK_MILLIS);
    }
}
