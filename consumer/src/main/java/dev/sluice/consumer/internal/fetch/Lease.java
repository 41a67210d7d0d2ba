package dev.sluice.consumer.internal.fetch;

import dev.sluice.consumer.internal.schedule.QueueState;
import java.util.List;

/**
 * Proof that the group still counts this worker as a member, without which no task starts. It lasts for most of a
 * session from when the question was sent, so a freeze or a cut network ends it before another worker takes over.
 */
final class Lease {
    private static final long ASK_EVERY_MILLIS = 1_000;

    final long millis;

    private final Shared shared;
    private final String group;
    private final QueueState queue;
    private long askAt;
    private volatile long provenAt = -1;

    Lease(Shared shared, String group, QueueState queue) {
        this.shared = shared;
        this.group = group;
        this.queue = queue;
        this.millis = ClientSettings.leaseMillis(shared.clients());
    }

    long provenAt() {
        return provenAt;
    }

    /** A request that was sent at this time has been answered as one from a member. */
    void prove(long sentAt) {
        extend(sentAt, millis);
    }

    private void extend(long from, long length) {
        shared.engine().tell(core -> {
            provenAt = Math.max(provenAt, from);
            queue.lease(from + length);
        });
    }

    /** For a rebalance, which can wait long for other members, and in which the consumer sends no commit. */
    void askCoordinator(String memberId) {
        long now = shared.clock().millis();
        if (now >= askAt) {
            askAt = now + Math.min(ASK_EVERY_MILLIS, millis / 6);
            var unused = shared.admin()
                    .describeConsumerGroups(List.of(group))
                    .all()
                    .thenApply(groups -> {
                        if (groups.values().stream()
                                .flatMap(it -> it.members().stream())
                                .anyMatch(member -> member.consumerId().equals(memberId))) {
                            // Being listed does not renew the session as a commit does, so it proves less.
                            extend(now, millis / 2);
                        }
                        return groups;
                    });
        }
    }
}
