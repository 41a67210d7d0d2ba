package dev.sluice.consumer.internal.commit;

import dev.sluice.common.Fleet;
import dev.sluice.common.internal.checkpoint.Checkpoint;
import dev.sluice.common.internal.log.Handovers;
import dev.sluice.common.internal.wire.HandoverRecord;
import dev.sluice.consumer.CancelReason;
import dev.sluice.consumer.internal.engine.QueueDoor;
import dev.sluice.consumer.internal.schedule.Claim;
import dev.sluice.consumer.internal.threads.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Commits the outcomes of a stopped worker's last tasks, if it has left nobody in the group to do that. Nothing rests on
 * it, since the next owner would read the same reports. It makes the queue show as it is until there is one.
 */
final class PartingCommit {
    private static final long PATIENCE_MILLIS = 5_000;
    /** Too short for a worker to join, get on and leave, in which case this commit would undo its work. */
    private static final long FRESH_MILLIS = 500;

    private record Restored(Map<Integer, Checkpoint> checkpoints, TopicIds topics) {}

    private final Fleet fleet;
    private final QueueDoor door;
    private final Group group;
    private final Storage storage;
    private final Handovers handovers;
    private final Committer committer;
    private final Bookmarks bookmarks;
    private final Clock clock;

    private @Nullable CompletableFuture<Restored> restore;
    /** True unless it came too late, and should be tried again. */
    private @Nullable CompletableFuture<Boolean> commit;

    private long giveUpAt = Long.MAX_VALUE;
    private long staleAt;

    PartingCommit(
            Fleet fleet,
            QueueDoor door,
            Group group,
            Storage storage,
            Handovers handovers,
            Committer committer,
            Bookmarks bookmarks,
            Clock clock) {
        this.fleet = fleet;
        this.door = door;
        this.group = group;
        this.storage = storage;
        this.handovers = handovers;
        this.committer = committer;
        this.bookmarks = bookmarks;
        this.clock = clock;
    }

    /** Call until it returns true, with the worker's own last reports. */
    boolean advance(List<HandoverRecord.Report> own) {
        if (restore == null) {
            giveUpAt = Math.min(giveUpAt, clock.millis() + PATIENCE_MILLIS);
            staleAt = clock.millis() + FRESH_MILLIS;
            restore =
                    restore(own.stream().map(HandoverRecord::partition).collect(Collectors.toCollection(TreeSet::new)));
        }
        if (commit == null && restore.isDone()) {
            commit = restore.thenCompose(restored -> commit(restored, own)).exceptionally(error -> true);
        }
        if (commit != null && commit.isDone()) {
            if (commit.join()) {
                return true;
            }
            restore = null;
            commit = null;
        }
        return clock.millis() >= giveUpAt;
    }

    private CompletableFuture<Restored> restore(Set<Integer> partitions) {
        return group.roster()
                .thenCompose(roster -> roster.members() > 0
                        ? CompletableFuture.completedFuture(new Restored(Map.of(), TopicIds.UNKNOWN))
                        : storage.read(partitions, stored -> {
                            Restorer restorer = new Restorer(fleet, stored);
                            Map<Integer, Checkpoint> checkpoints = new TreeMap<>();
                            partitions.forEach(number -> checkpoints.put(number, restorer.restore(number)));
                            return new Restored(checkpoints, stored.topicIds());
                        }));
    }

    private CompletableFuture<Boolean> commit(Restored restored, List<HandoverRecord.Report> own) {
        List<CompletableFuture<Boolean>> commits = new ArrayList<>();
        restored.checkpoints().forEach((number, checkpoint) -> {
            if (checkpoint.summary().clean() && !checkpoint.handovers().isEmpty()) {
                commits.add(commit(settled(number, checkpoint, restored.topics(), own)));
            }
        });
        return CompletableFuture.allOf(commits.toArray(CompletableFuture<?>[]::new))
                .thenApply(all -> commits.stream().allMatch(CompletableFuture::join));
    }

    private CompletableFuture<PendingCommit> settled(
            int number, Checkpoint checkpoint, TopicIds topics, List<HandoverRecord.Report> own) {
        Claim claim = door.assign(number, checkpoint);
        door.close(Set.of(claim));
        Stream.concat(
                        handovers.of(number).values().stream()
                                .flatMap(standing -> Stream.ofNullable(standing.report())),
                        own.stream())
                .filter(report -> report.partition() == number)
                .forEach(report -> door.settle(claim, report.id(), report.tasks()));
        CompletableFuture<PendingCommit> prepared =
                committer.prepare(new OwnedPartition(claim, topics, Set.of()), true);
        door.drop(Set.of(claim), CancelReason.SHUTDOWN);
        return prepared;
    }

    private CompletableFuture<Boolean> commit(CompletableFuture<PendingCommit> prepared) {
        long tooLate = staleAt;
        return prepared.thenCompose(pending -> clock.millis() >= tooLate
                ? CompletableFuture.completedFuture(false)
                : group.commitFromOutside(PendingCommit.offsetsOf(fleet, List.of(pending)))
                        .thenCompose(done -> bookmarks.keep(pending))
                        .thenApply(kept -> true));
    }
}
