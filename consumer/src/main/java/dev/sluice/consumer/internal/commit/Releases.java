package dev.sluice.consumer.internal.commit;

import dev.sluice.common.Fleet;
import dev.sluice.consumer.CancelReason;
import dev.sluice.consumer.internal.engine.QueueDoor;
import dev.sluice.consumer.internal.schedule.Claim;
import dev.sluice.consumer.internal.threads.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives partitions up. It waits a moment for quick tasks, and commits a last checkpoint which says that the others go on
 * here. Only if that fails are they cancelled, since the next owner would not know of them.
 */
final class Releases {
    /** A task that ends within this time needs no report, and its key need not be read again. */
    private static final long QUICK_TASKS_MILLIS = 250;

    private static final Duration LAST_COMMIT = Duration.ofSeconds(5);
    /** A rebalance can have to wait out a killed member, or an older version that drains before it lets go. */
    private static final long REBALANCE_MILLIS = 40_000;
    /** Longer than a write can take, so that the delayed tasks which are being moved are not moved again. */
    private static final long LISTENER_MILLIS = 20_000;

    private static final long RETRY_MILLIS = 100;
    private static final long BOOKMARK_MILLIS = 3_000;
    private static final Logger LOG = LoggerFactory.getLogger(Releases.class);

    private enum Cause {
        REBALANCE,
        TURN,
        STOP
    }

    private enum Phase {
        SETTLING,
        PREPARING,
        COMMITTING,
        BOOKMARKING,
        DONE
    }

    private final Fleet fleet;
    private final QueueDoor door;
    private final Group group;
    private final Assignment assignment;
    private final Committer committer;
    private final Bookmarks bookmarks;
    private final CarriedTasks carried;
    private final Clock clock;
    private final PartitionOwner.Listener listener;

    Releases(
            Fleet fleet,
            QueueDoor door,
            Group group,
            Assignment assignment,
            Committer committer,
            Bookmarks bookmarks,
            CarriedTasks carried,
            Clock clock,
            PartitionOwner.Listener listener) {
        this.fleet = fleet;
        this.door = door;
        this.group = group;
        this.assignment = assignment;
        this.committer = committer;
        this.bookmarks = bookmarks;
        this.carried = carried;
        this.clock = clock;
        this.listener = listener;
    }

    /** For a rebalance, in which the member does not poll. */
    Release beginRevocation(Set<Integer> numbers) {
        return new Release(numbers, Cause.REBALANCE, 0);
    }

    /** For partitions that stay this worker's, and make way for others. */
    Release beginTurn(Set<Integer> numbers) {
        return new Release(numbers, Cause.TURN, 0);
    }

    /** If the brokers are away, it goes on trying for as long as tasks run, but not beyond {@code giveUpAt}. */
    Release beginStop(Set<Integer> numbers, long giveUpAt) {
        return new Release(numbers, Cause.STOP, giveUpAt);
    }

    /** Each phase begins when the one before has got what it waits for, or has waited long enough. */
    final class Release {
        final Set<Integer> numbers;
        private final Set<Claim> claims;
        private final Cause cause;
        private final long giveUpAt;
        private final long quickUntil = clock.millis() + QUICK_TASKS_MILLIS;
        private final CompletableFuture<String> name;

        private Phase phase = Phase.SETTLING;
        private CompletableFuture<?> awaited;
        private long waitUntil = clock.millis() + LISTENER_MILLIS;
        /** When it last had a reason to wait other than the commit. */
        private long busyAt;

        private List<CompletableFuture<PendingCommit>> commits = List.of();

        private Release(Set<Integer> numbers, Cause cause, long giveUpAt) {
            this.numbers = numbers;
            this.cause = cause;
            this.giveUpAt = giveUpAt;
            this.claims = OwnedPartition.claimsOf(assignment.owned().stream()
                    .filter(partition -> numbers.contains(partition.number()))
                    .toList());
            door.close(claims);
            awaited = listener.leaving(numbers);
            // Asked now, while the worker is still a member.
            name = isAtWork()
                    ? group.roster()
                            .handle((roster, error) ->
                                    roster == null || roster.ownName() == null ? Group.UNNAMED : roster.ownName())
                    : CompletableFuture.completedFuture(Group.UNNAMED);
        }

        /** Returns whether the partitions are gone. */
        boolean advance() {
            while (phase != Phase.DONE && (awaited.isDone() || clock.millis() >= waitUntil)) {
                switch (phase) {
                    case SETTLING -> {
                        if (clock.millis() < quickUntil && isAtWork()) {
                            return false;
                        }
                        handOver();
                    }
                    case PREPARING -> prepare();
                    case COMMITTING -> commit();
                    default -> letGo();
                }
            }
            return phase == Phase.DONE;
        }

        private boolean isAtWork() {
            return door.partitions().stream()
                    .anyMatch(p -> claims.contains(p.claim()) && p.running() + p.forwarding() > 0);
        }

        private void handOver() {
            if (isStop()) {
                door.accuseExiting();
            }
            for (OwnedPartition partition : partitions()) {
                // A rebalance can overtake a stop.
                if (partition.handover == 0) {
                    partition.handover = group.newHandoverId();
                    door.handOver(partition.claim(), partition.handover);
                }
            }
            busyAt = clock.millis();
            prepare();
        }

        private void prepare() {
            commits = new ArrayList<>();
            for (OwnedPartition partition : partitions()) {
                // An older commit must not follow this one.
                partition.leaving = true;
                partition.next = null;
                commits.add(committer.prepare(partition, true));
            }
            await(
                    Phase.COMMITTING,
                    CompletableFuture.allOf(commits.toArray(CompletableFuture<?>[]::new)),
                    LAST_COMMIT.toMillis());
        }

        private void commit() {
            List<PendingCommit> ready = commits.stream()
                    .filter(commit -> commit.isDone() && !commit.isCompletedExceptionally())
                    .map(CompletableFuture::join)
                    .filter(commit -> !commit.partition().dropped)
                    .toList();
            ready.forEach(commit -> commit.partition().last = commit);
            boolean sent = committer.sendAndWait(ready, LAST_COMMIT);
            if (sent && ready.size() == partitions().size()) {
                await(
                        Phase.BOOKMARKING,
                        isStop() ? bookmarks.keep(partitions()) : awaited,
                        isStop() ? BOOKMARK_MILLIS : 0);
            } else if (mayTryAgain()) {
                await(Phase.PREPARING, new CompletableFuture<>(), RETRY_MILLIS);
            } else {
                LOG.warn(
                        "cannot commit partitions {} of queue {} ({}); tasks finished since the last commit will run again",
                        numbers,
                        fleet.queue(),
                        sent ? "topic " + fleet.stateTopic() + " cannot be written" : committer.lastError());
                letGo();
            }
        }

        private boolean mayTryAgain() {
            long now = clock.millis();
            if (cause == Cause.REBALANCE) { // Nobody polls meanwhile, so the group's verdict cannot change.
                return !committer.isRebalancing() && !committer.isFenced() && now < busyAt + LAST_COMMIT.toMillis();
            }
            busyAt = now < giveUpAt && isAtWork() ? now : busyAt;
            return now < busyAt + (committer.isRebalancing() ? REBALANCE_MILLIS : 0) + LAST_COMMIT.toMillis();
        }

        private void letGo() {
            for (OwnedPartition partition : partitions()) {
                PendingCommit stored = partition.stored;
                if (stored != null && stored.handovers().contains(partition.handover)) {
                    assignment.forget(List.of(partition.number()));
                    carried.add(partition.claim(), partition.handover, name);
                }
            }
            assignment.drop(numbers, isStop() ? CancelReason.SHUTDOWN : CancelReason.REVOKED);
            phase = Phase.DONE;
        }

        private void await(Phase next, CompletableFuture<?> future, long millis) {
            phase = next;
            awaited = future;
            waitUntil = clock.millis() + millis;
        }

        private boolean isStop() {
            return cause == Cause.STOP;
        }

        /** Those that a rebalance has not taken meanwhile. */
        private List<OwnedPartition> partitions() {
            return assignment.owned().stream()
                    .filter(partition -> claims.contains(partition.claim()))
                    .toList();
        }
    }
}
