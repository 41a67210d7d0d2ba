package dev.sluice.consumer.internal.delay;

import dev.sluice.common.Fleet;

/**
 * Decides whether a fleet may move a delay topic that other fleets could move too. The fleet named in the commits
 * does, or with no name the topic's own. Another takes over once a move has waited for a while in which the commits
 * did not change: it writes its name, and goes ahead if that still stands a moment later.
 */
final class Claim {
    /** How often a fleet with a slow write changes its claim, and how long a commit shows that its claim stands. */
    static final long RENEW_MILLIS = 500;

    private static final long QUIET_MILLIS = 2_000;
    private static final long SETTLE_MILLIS = 1_500;

    enum Verdict {
        MOVE,
        WAIT,
        TAKE_OVER
    }

    private final String group;
    private final boolean guest;
    private String seen = "";
    private long quietSince;
    private long settledAt;

    Claim(Fleet own, Fleet host) {
        this.group = own.group();
        this.guest = !own.equals(host);
    }

    boolean isOurs(Commits commits) {
        return commits.isClaimedBy(group) || (commits.claim().isEmpty() && !guest);
    }

    Commits renew(Commits commits, long number) {
        return commits.claimedBy(group, number);
    }

    void moveIsReady(Commits commits, long now) {
        seen = commits.claim();
        quietSince = now;
    }

    void written(long now) {
        settledAt = now + SETTLE_MILLIS;
    }

    /** For commits that were asked for at {@code askedAt}. */
    Verdict decide(Commits commits, long askedAt) {
        if (isOurs(commits)) {
            return askedAt >= settledAt ? Verdict.MOVE : Verdict.WAIT;
        }
        if (!commits.claim().equals(seen)) {
            moveIsReady(commits, askedAt);
        }
        return askedAt - quietSince >= QUIET_MILLIS ? Verdict.TAKE_OVER : Verdict.WAIT;
    }
}
