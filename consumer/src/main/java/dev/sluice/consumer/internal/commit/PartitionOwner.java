package dev.sluice.consumer.internal.commit;

import dev.sluice.common.Fleet;
import dev.sluice.consumer.CancelReason;
import dev.sluice.consumer.internal.engine.QueueDoor;
import dev.sluice.consumer.internal.observe.Problems;
import dev.sluice.consumer.internal.threads.Clock;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One queue's partitions on this worker, from when the group gives them until they are given up. Its member's thread
 * tells it what the group decides, and calls {@link #step} often. Other threads may call only what says so.
 */
public final class PartitionOwner {
    /** The calls must not block. */
    public interface Listener {
        /** The result of {@link #owned} has changed. */
        void ownedChanged();

        /** These are about to be given up, once the future is done or 20 seconds have passed. */
        CompletableFuture<?> leaving(Set<Integer> partitions);

        /** Something that {@link #step} was waiting for has come. Called from any thread. */
        void stepWanted();
    }

    /** How long a cancelled handler gets to stop before its key may start on another worker. */
    public static final long GRACE_MILLIS = 3_000;

    private static final long RUNNING = Long.MAX_VALUE;

    private final QueueDoor door;
    private final Timing timing;
    private final Clock clock;
    private final Lease lease;
    private final Assignment assignment;
    private final Committer committer;
    private final Bookmarks bookmarks;
    private final Releases releases;

    /** When running tasks are cancelled, once the worker is stopping. */
    private volatile long drainEndsAt = RUNNING;

    private Releases.@Nullable Release lastRelease;

    public PartitionOwner(
            Fleet fleet,
            QueueDoor door,
            Group group,
            Storage storage,
            Timing timing,
            Clock clock,
            Problems problems,
            Listener listener) {
        this.door = door;
        this.timing = timing;
        this.clock = clock;
        lease = new Lease(timing.leaseMillis(), door, group, clock);
        assignment = new Assignment(fleet, door, storage, clock, problems, listener);
        committer = new Committer(fleet, door, group, storage, lease, clock, problems);
        bookmarks = new Bookmarks(clock, storage);
        releases = new Releases(fleet, door, assignment, committer, bookmarks, clock, listener);
    }

    /** Any thread may ask. The list is replaced, never changed. */
    public List<OwnedPartition> owned() {
        return assignment.owned();
    }

    /** Whether the group is known to count this worker as a member. Any thread may ask. */
    public boolean isLeased() {
        return lease.holds();
    }

    public void assigned(Collection<Integer> partitions) {
        assignment.add(partitions);
    }

    /**
     * Begins to give these up. The group waits meanwhile, and nobody polls.
     *
     * @return to call every few milliseconds, until it says that they are gone
     */
    public BooleanSupplier revoked(Set<Integer> partitions) {
        long cancelAt =
                Math.min(drainEndsAt, clock.millis() + Math.min(timing.drainMillis(), timing.rebalanceMillis()));
        Releases.Release release = releases.begin(partitions, CancelReason.REVOKED, cancelAt);
        return () -> {
            boolean gone = release.advance();
            if (!gone) {
                committer.commitIfDue(owned(), true);
            }
            return gone;
        };
    }

    /** These are another worker's by now, so nothing more is committed for them. */
    public void lost(Set<Integer> partitions) {
        assignment.drop(partitions, CancelReason.REVOKED);
    }

    /** Starts no more tasks. Later steps drain, commit and let go. Any thread may call it. */
    public void stop() {
        drainEndsAt = clock.millis() + timing.drainMillis();
        door.close(OwnedPartition.claimsOf(owned()));
    }

    /** Restores, commits and, after {@link #stop}, drains. Returns false once that is over. */
    public boolean step() {
        if (drainEndsAt == RUNNING) {
            assignment.advance();
        } else {
            if (lastRelease == null) {
                Set<Integer> all =
                        owned().stream().map(OwnedPartition::number).collect(Collectors.toCollection(TreeSet::new));
                lastRelease = releases.begin(all, CancelReason.SHUTDOWN, drainEndsAt);
            }
            if (lastRelease.advance()) {
                return false;
            }
        }
        committer.commitIfDue(owned(), false);
        bookmarks.keepIfDue(owned());
        return true;
    }

    /** Whether tasks are waiting on commits, so that the next step should come at once. */
    public boolean isPressed() {
        return committer.isPressed();
    }

    /** Whether it is restoring or stopping, so that the next step should come soon. */
    public boolean isChanging() {
        return assignment.isRestoring() || drainEndsAt != RUNNING;
    }

    /** Whether it has no task and all is committed, so that steps can be a second apart. */
    public boolean isSettled() {
        return committer.isSettled();
    }
}
