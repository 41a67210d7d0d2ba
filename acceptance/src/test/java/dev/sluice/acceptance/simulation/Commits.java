package dev.sluice.acceptance.simulation;

import dev.sluice.acceptance.history.Event;
import dev.sluice.common.internal.checkpoint.Checkpoint;
import dev.sluice.common.internal.checkpoint.CheckpointCodec;
import dev.sluice.common.internal.checkpoint.CommitNote;
import dev.sluice.consumer.internal.schedule.Partition;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;

/** One member's commits, at the real committer's pace. One is in flight at a time. */
final class Commits {
    private static final int LEASE_MILLIS = Topic.SESSION_MILLIS * 3 / 4;
    private static final int INTERVAL_MILLIS = 1_000;
    private static final int QUIET_MILLIS = 100;
    static final int HURRIED_MILLIS = 20;

    record Draft(Holding holding, long version, long asOf, OffsetAndMetadata offsets) {}

    private final Member member;
    private final Node node;
    private final World world;

    private boolean inFlight;
    private long regularAt;
    private long draftedAt;
    private long sentAt;
    private long versions;
    private long changedAt;

    Commits(Member member) {
        this.member = member;
        this.node = member.node;
        this.world = node.world;
    }

    boolean isInFlight() {
        return inFlight;
    }

    void sendIfDue() {
        long now = node.now();
        long sum = 0;
        for (Holding holding : member.holdings) {
            sum += holding.partition.version();
        }
        changedAt = sum == versions ? changedAt : now;
        versions = sum;
        if (inFlight) {
            return;
        }
        boolean regular = now - regularAt >= INTERVAL_MILLIS || now - changedAt >= QUIET_MILLIS;
        boolean hurry = now - draftedAt >= HURRIED_MILLIS;
        List<Draft> drafts = new ArrayList<>();
        for (Holding holding : member.holdings) {
            Partition partition = holding.partition;
            if (partition.hasUncommitted()
                    && (regular || partition.needsCommit() || (hurry && partition.hurriesCommits(now)))) {
                drafts.add(draft(holding, false));
                draftedAt = now;
                regularAt = regular ? now : regularAt;
            } else if (holding.last != null && now - sentAt >= LEASE_MILLIS / 3) {
                drafts.add(holding.last);
            }
        }
        if (!drafts.isEmpty()) {
            send(drafts, worked -> {});
        }
    }

    void release(List<Holding> holdings, Consumer<Boolean> then) {
        send(holdings.stream().map(holding -> draft(holding, true)).toList(), then);
    }

    private Draft draft(Holding holding, boolean clean) {
        Checkpoint checkpoint = holding.partition.checkpoint(clean, node.wallOffset);
        world.log(() -> node.name + " drafts for " + holding.shard.id + ": " + checkpoint);
        var offsets = new OffsetAndMetadata(
                checkpoint.summary().queue().base(), CheckpointCodec.encode(new CommitNote.Inline(checkpoint)));
        holding.last = new Draft(holding, holding.partition.version(), world.stamp(), offsets);
        return holding.last;
    }

    private void send(List<Draft> drafts, Consumer<Boolean> then) {
        inFlight = true;
        long at = node.now();
        sentAt = at;
        int session = member.session;
        boolean late = world.isTroubled();
        boolean arrives = node.isConnected() && !world.isTroubled();
        boolean unanswered = world.isTroubled();
        Runnable unsettle = () -> world.progressAt = late || !arrives || unanswered ? world.now : world.progressAt;
        unsettle.run();
        world.reach(Rare.COMMIT_LATE, late);
        world.reach(Rare.COMMIT_FAILED, !arrives);
        world.after(late ? world.between(50, 2_500) : world.between(1, 3), () -> {
            // As in Kafka, the member is checked, and not whether it owns the partitions.
            boolean counted = member.session == session && member.topic.counts(member);
            world.reach(Rare.COMMIT_FENCED, arrives && !counted);
            if (arrives && counted) {
                world.reach(Rare.COMMIT_UNANSWERED, unanswered);
                drafts.forEach(this::store);
            }
            boolean worked = arrives && counted && !unanswered;
            node.after(worked ? world.between(1, 3) : world.between(100, 500), () -> {
                inFlight = false;
                if (worked) {
                    member.queue.lease(at + LEASE_MILLIS);
                    drafts.forEach(draft -> node.core.committed(draft.holding().partition, draft.version()));
                }
                unsettle.run();
                then.accept(worked);
                member.wake();
            });
        });
    }

    private void store(Draft draft) {
        Shard shard = draft.holding().shard;
        shard.store(draft.offsets(), node);
        world.record(at -> new Event.Committed(at, node.name, shard.id, draft.asOf()));
    }
}
