package dev.sluice.consumer.internal.commit;

import dev.sluice.consumer.internal.engine.QueueDoor;
import dev.sluice.consumer.internal.threads.Clock;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Proof that the group still counts this worker as a member, without which no task starts. It lasts for most of a
 * session from when the question was sent, so a freeze or a cut network ends it before another worker takes over.
 */
final class Lease {
    private static final long ASK_EVERY_MILLIS = 1_000;

    final long millis;
    private final QueueDoor door;
    private final Group group;
    private final Clock clock;
    private final AtomicLong provenAt = new AtomicLong(-1);
    private final AtomicLong until = new AtomicLong(Long.MIN_VALUE);
    private long askAt;

    Lease(long millis, QueueDoor door, Group group, Clock clock) {
        this.millis = millis;
        this.door = door;
        this.group = group;
        this.clock = clock;
    }

    /** Any thread may ask. */
    boolean holds() {
        return clock.millis() < until.get();
    }

    long provenAt() {
        return provenAt.get();
    }

    /** A request that was sent at this time has been answered as one from a member. */
    void prove(long sentAt) {
        extend(sentAt, millis);
    }

    /** For a rebalance, which can wait long for other members, and in which the consumer sends no commit. */
    void askCoordinator() {
        long now = clock.millis();
        // After a lapse its session may be about to end, listed or not.
        if (now >= askAt && holds()) {
            askAt = now + Math.min(ASK_EVERY_MILLIS, millis / 6);
            var unused = group.roster().thenAccept(roster -> {
                if (roster.ownName() != null) {
                    // Being listed does not renew the session as a commit does, so it proves less.
                    extend(now, millis / 2);
                }
            });
        }
    }

    private void extend(long from, long length) {
        provenAt.accumulateAndGet(from, Math::max);
        door.lease(until.accumulateAndGet(from + length, Math::max));
    }
}
