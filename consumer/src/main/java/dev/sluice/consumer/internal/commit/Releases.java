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

/** Gives partitions up: waits for their running tasks, cancels those that take too long, and commits a last time. */
final class Releases {
    private static final Duration LAST_COMMIT = Duration.ofSeconds(5);
    /** With a short drain time, a rebalance may still have to wait out a killed member. */
    private static final long SESSION_SLACK_MILLIS = 5_000;

    /** Longer than a write can take, so that the delayed tasks which are being moved are not moved again. */
    private static final long LISTENER_MILLIS = 20_000;

    private static final long RETRY_MILLIS = 100;
    private static final long BOOKMARK_MILLIS = 3_000;
    private static final Logger LOG = LoggerFactory.getLogger(Releases.class);

    private enum Phase {
        DRAINING,
        TELLING,
        PREPARING,
        COMMITTING,
        BOOKMARKING,
        DONE
    }

    private final Fleet fleet;
    private final QueueDoor door;
    private final Assignment assignment;
    private final Committer committer;
    private final Bookmarks bookmarks;
    private final Clock clock;
    private final PartitionOwner.Listener listener;

    Releases(
            Fleet fleet,
            QueueDoor door,
            Assignment assignment,
            Committer committer,
            Bookmarks bookmarks,
            Clock clock,
            PartitionOwner.Listener listener) {
        this.fleet = fleet;
        this.door = door;
        this.assignment = assignment;
        this.committer = committer;
        this.bookmarks = bookmarks;
        this.clock = clock;
        this.listener = listener;
    }

    Release begin(Set<Integer> numbers, CancelReason reason, long cancelAt) {
        Release release = new Release(numbers, reason, cancelAt);
        door.close(release.claims);
        return release;
    }

    /** Each phase begins when the one before has got what it waits for, or has waited long enough. */
    final class Release {
        private final Set<Integer> numbers;
        private final Set<Claim> claims;
        private final CancelReason reason;
        private final long cancelAt;

        private Phase phase = Phase.DRAINING;
        private CompletableFuture<?> awaited = CompletableFuture.completedFuture(null);
        private long waitUntil;
        private boolean cancelled;
        private long drainedAt;
        private List<CompletableFuture<PendingCommit>> commits = List.of();

        private Release(Set<Integer> numbers, CancelReason reason, long cancelAt) {
            this.numbers = numbers;
            this.reason = reason;
            this.cancelAt = cancelAt;
            this.claims = OwnedPartition.claimsOf(partitions());
        }

        /** Returns whether the partitions are gone. */
        boolean advance() {
            while (phase != Phase.DONE
                    && (phase == Phase.DRAINING ? isDrained() : awaited.isDone() || clock.millis() >= waitUntil)) {
                switch (phase) {
                    case DRAINING -> await(Phase.TELLING, listener.leaving(numbers), LISTENER_MILLIS);
                    case TELLING -> {
                        drainedAt = clock.millis();
                        prepare();
                    }
                    case PREPARING -> prepare();
                    case COMMITTING -> commit();
                    default -> letGo();
                }
            }
            return phase == Phase.DONE;
        }

        private boolean isDrained() {
            long now = clock.millis();
            if (now >= cancelAt && !cancelled) {
                cancelled = true;
                door.cancel(claims, reason);
            }
            return now >= cancelAt + PartitionOwner.GRACE_MILLIS
                    || door.partitions().stream()
                            .noneMatch(p -> claims.contains(p.claim()) && p.running() + p.forwarding() > 0);
        }

        private void prepare() {
            // A handler that will not stop may be what is ending the process, as with System.exit, so that is a crash.
            Set<Claim> unclean = isStop() ? door.atWork(false) : Set.of();
            commits = new ArrayList<>();
            for (OwnedPartition partition : partitions()) {
                // An older commit must not follow this one.
                partition.leaving = true;
                partition.next = null;
                commits.add(committer.prepare(partition, !unclean.contains(partition.claim())));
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
            boolean sent = ready.isEmpty() || committer.sendAndWait(ready, LAST_COMMIT);
            if (sent && ready.size() == partitions().size()) {
                CompletableFuture<?> kept = isStop() ? bookmarks.keep(partitions()) : awaited;
                await(Phase.BOOKMARKING, kept, BOOKMARK_MILLIS);
            } else if (isStop() && clock.millis() < patientUntil() + LAST_COMMIT.toMillis()) {
                // The member goes on polling meanwhile: a rebalance may have to end before a commit is accepted.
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

        /** A rebalance can be waiting for another member to drain, which takes no longer than this one may. */
        private long patientUntil() {
            return committer.isRebalancing()
                    ? cancelAt + PartitionOwner.GRACE_MILLIS + SESSION_SLACK_MILLIS
                    : drainedAt;
        }

        private void letGo() {
            assignment.drop(numbers, reason);
            phase = Phase.DONE;
        }

        private void await(Phase next, CompletableFuture<?> future, long millis) {
            phase = next;
            awaited = future;
            waitUntil = clock.millis() + millis;
        }

        private boolean isStop() {
            return reason == CancelReason.SHUTDOWN;
        }

        /** Those that a rebalance has not taken meanwhile. */
        private List<OwnedPartition> partitions() {
            return assignment.owned().stream()
                    .filter(partition -> numbers.contains(partition.number()))
                    .toList();
        }
    }
}
