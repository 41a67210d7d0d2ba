package dev.sluice.consumer.internal.commit;

import dev.sluice.consumer.internal.schedule.Claim;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A partition that this worker owns, and the state of its commits, which only the member's thread touches. */
public final class OwnedPartition {
    private final Claim claim;
    /** The topics that its offsets refer to, as of when it was restored. */
    final TopicIds topics;

    /** The next commit, which may still be waiting for its checkpoint to reach the state topic. */
    @Nullable
    CompletableFuture<PendingCommit> next;
    /** The last commit that was sent. Sent again, it renews the lease and keeps the offsets from expiring. */
    @Nullable
    PendingCommit last;
    /** The last commit that the broker is known to have. */
    @Nullable
    PendingCommit stored;

    /** The handovers of former owners, whose tasks its keys are waiting for. */
    final Set<Long> awaited;

    /** The id of its own handover, once that has begun. */
    long handover;

    /** While its final commit is being prepared, no other is made. */
    boolean leaving;

    /** The note that the state topic is known to have. */
    volatile String bookmarked = "";

    volatile boolean dropped;
    private volatile boolean doubted;

    OwnedPartition(Claim claim, TopicIds topics, Set<Long> awaited) {
        this.awaited = new HashSet<>(awaited);
        this.claim = claim;
        this.topics = topics;
    }

    public Claim claim() {
        return claim;
    }

    public int number() {
        return claim.partition();
    }

    /** One of its logs has turned out to be shorter than what was read from it. Any thread may say so. */
    public void doubt() {
        doubted = true;
    }

    /** If so, it must not be read: it is about to be restored again. */
    public boolean isDoubted() {
        return doubted;
    }

    static Set<Claim> claimsOf(Collection<OwnedPartition> partitions) {
        return partitions.stream().map(OwnedPartition::claim).collect(Collectors.toSet());
    }
}
