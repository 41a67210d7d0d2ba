package dev.sluice.consumer.internal.fetch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.common.Fleet;
import dev.sluice.common.internal.checkpoint.Checkpoint;
import dev.sluice.common.internal.checkpoint.CheckpointCodec;
import dev.sluice.common.internal.checkpoint.CommitNote;
import dev.sluice.common.internal.client.KafkaErrors;
import dev.sluice.common.internal.wire.Control;
import dev.sluice.consumer.internal.fetch.Holding.Draft;
import dev.sluice.consumer.internal.observe.Problems;
import dev.sluice.consumer.internal.schedule.Log;
import dev.sluice.consumer.internal.schedule.Partition;
import dev.sluice.consumer.internal.schedule.QueueState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetCommitCallback;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.OffsetMetadataTooLarge;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.jspecify.annotations.Nullable;

/**
 * Commits one queue's checkpoints, on its reader's thread. A commit that succeeds also proves that the group still
 * counts this worker as a member, and so renews the lease under which tasks start.
 */
final class Committer {
    private static final long INTERVAL_MILLIS = 1_000;
    private static final long HURRIED_MILLIS = 20;
    /** When the work runs out, so that the queue soon shows as empty. */
    private static final long QUIET_MILLIS = 100;

    private static final long RETRY_MILLIS = 100;
    private static final long TOLERATED_MILLIS = 3_000;
    private static final int KAFKA_METADATA_LIMIT = 4_096;

    private record Snapshot(Checkpoint checkpoint, long version) {}

    private final Shared shared;
    private final Fleet fleet;

    private final Consumer<byte[], byte[]> consumer;
    private final Outbox state;
    private final Lease lease;
    private final Problems.Source problem;

    private int inlineLimit = KAFKA_METADATA_LIMIT;
    private boolean inFlight;
    private boolean pressed;
    private boolean rebalancing;
    private long draftedAt;
    private long regularAt;
    private long sentAt;
    private long notBefore;
    private long versions;
    private long changedAt;
    /** When the oldest commit that has not been followed by a success was sent, or -1. */
    private long waitingSince = -1;

    private String lastError = "";

    Committer(Shared shared, Fleet fleet, QueueState queue, Consumer<byte[], byte[]> consumer, Outbox state) {
        this.shared = shared;
        this.fleet = fleet;

        this.consumer = consumer;
        this.state = state;
        this.lease = new Lease(shared, fleet.group(), queue);
        this.problem = shared.problems().source(Problems.Kind.COMMIT);
    }

    /** Whether tasks are waiting on commits, so that the reader should not block for long. */
    boolean isPressed() {
        return pressed;
    }

    /** Sends a commit if one is due. With {@code wait} it blocks for the answer, as it must where nobody polls. */
    void commitIfDue(Collection<Holding> holdings, boolean wait) {
        long now = shared.clock().millis();
        List<Holding> due = shared.engine().inspect(core -> due(holdings, now));
        reportDelay(holdings, now);
        if ((inFlight && !wait) || now < notBefore) {
            return;
        }
        regularAt = now - regularAt >= INTERVAL_MILLIS ? now : regularAt;
        for (Holding holding : due) {
            holding.next = draft(holding, false);
            draftedAt = now;
        }
        boolean renew = now - sentAt >= lease.millis / 3;
        List<Draft> drafts = new ArrayList<>();
        for (Holding holding : holdings) {
            if (holding.next != null && holding.next.isDone()) {
                holding.last = holding.next.join();
                holding.next = null;
                drafts.add(holding.last);
            } else if (renew && holding.last != null) {
                drafts.add(holding.last);
            }
        }
        if (drafts.isEmpty()) {
            return;
        }
        if (wait) {
            sendAndWait(drafts, Duration.ofMillis(INTERVAL_MILLIS));
        } else {
            inFlight = true;
            long at = sending();
            OffsetCommitCallback callback = (offsets, error) -> {
                inFlight = false;
                answered(drafts, at, error);
            };
            try {
                consumer.commitAsync(offsetsOf(drafts), callback);
            } catch (InterruptException e) {
                throw e;
            } catch (KafkaException e) {
                // A login that is refused while the coordinator is looked up is thrown, and no answer follows.
                callback.onComplete(Map.of(), e);
            }
        }
    }

    /** Commits the partitions for the last time, the {@code clean} ones as let go on purpose. Returns whether that worked. */
    boolean release(Collection<Holding> holdings, Predicate<Holding> clean, Duration timeout) {
        long deadline = shared.clock().millis() + timeout.toMillis();
        List<Draft> drafts = new ArrayList<>();
        for (var pending : holdings.stream()
                .map(holding -> draft(holding, clean.test(holding)))
                .toList()) {
            try {
                drafts.add(pending.get(Math.max(0, deadline - shared.clock().millis()), TimeUnit.MILLISECONDS));
            } catch (ExecutionException | TimeoutException e) {
                lastError = "topic " + fleet.stateTopic() + " cannot be written";
            } catch (InterruptedException e) {
                throw new InterruptException(e);
            }
        }
        for (Draft draft : drafts) {
            // An older draft must not follow this one.
            draft.holding().next = null;
            draft.holding().last = draft;
        }
        return (drafts.isEmpty() || sendAndWait(drafts, timeout)) && drafts.size() == holdings.size();
    }

    boolean isRebalancing() {
        return rebalancing;
    }

    String lastError() {
        return lastError;
    }

    /** Under the engine's lock. */
    private List<Holding> due(Collection<Holding> holdings, long now) {
        long sum = 0;
        for (Holding holding : holdings) {
            sum += holding.partition.version();
        }
        if (sum != versions) {
            versions = sum;
            changedAt = now;
        }
        boolean regular = now - regularAt >= INTERVAL_MILLIS || now - changedAt >= QUIET_MILLIS;
        pressed = false;
        List<Holding> due = new ArrayList<>(0);
        for (Holding holding : holdings) {
            Partition partition = holding.partition;
            boolean hurried = partition.hurriesCommits(now);
            pressed |= hurried || partition.needsCommit();
            if (holding.next == null
                    && partition.hasUncommitted()
                    && (regular || partition.needsCommit() || (hurried && now - draftedAt >= HURRIED_MILLIS))) {
                due.add(holding);
            }
        }
        return due;
    }

    private CompletableFuture<Draft> draft(Holding holding, boolean clean) {
        Partition partition = holding.partition;
        Snapshot snapshot = shared.engine()
                .call(core ->
                        new Snapshot(partition.checkpoint(clean, shared.clock().wallOffset()), partition.version()));
        String whole = CheckpointCodec.encode(new CommitNote.Inline(snapshot.checkpoint()));
        if (whole.length() <= inlineLimit) {
            return CompletableFuture.completedFuture(draft(holding, snapshot, whole));
        }
        var summary = snapshot.checkpoint().summary();
        return state.send(
                        Control.RECORDS_PARTITION,
                        Restorer.stateKey(partition.number()),
                        whole.getBytes(UTF_8),
                        List.of(),
                        () -> !partition.isDropped())
                .thenApply(offset ->
                        draft(holding, snapshot, CheckpointCodec.encode(new CommitNote.Pointer(summary, offset))));
    }

    private Draft draft(Holding holding, Snapshot snapshot, String note) {
        var summary = snapshot.checkpoint().summary();
        int number = holding.partition.number();
        return new Draft(
                holding,
                snapshot.version(),
                Map.of(
                        TopicWatch.locate(fleet, Log.QUEUE, number),
                                new OffsetAndMetadata(summary.queue().base(), note),
                        TopicWatch.locate(fleet, Log.READY, number),
                                new OffsetAndMetadata(summary.ready().base())),
                note,
                summary.queue().high() == 0);
    }

    private boolean sendAndWait(List<Draft> drafts, Duration timeout) {
        long at = sending();
        KafkaException error = null;
        try {
            consumer.commitSync(offsetsOf(drafts), timeout);
        } catch (InterruptException e) {
            throw e;
        } catch (KafkaException e) {
            error = e;
        }
        answered(drafts, at, error);
        return error == null;
    }

    private long sending() {
        sentAt = shared.clock().millis();
        waitingSince = waitingSince < 0 ? sentAt : waitingSince;
        return sentAt;
    }

    private void answered(List<Draft> drafts, long at, @Nullable Exception error) {
        long now = shared.clock().millis();
        rebalancing = error instanceof RebalanceInProgressException;
        if (error == null) {
            waitingSince = -1;
            lastError = "";
            lease.prove(at);
            shared.engine()
                    .run(core -> drafts.forEach(draft -> core.committed(draft.holding().partition, draft.version())));
            return;
        }
        lastError = KafkaErrors.describe(error);
        notBefore = now + RETRY_MILLIS;
        // A renewal is due again as soon as that is over.
        sentAt = now - lease.millis;
        if (KafkaErrors.causedBy(error, OffsetMetadataTooLarge.class)) {
            inlineLimit /= 2;
        } else if (rebalancing) {
            lease.askCoordinator(consumer.groupMetadata().memberId());
        }
    }

    private void reportDelay(Collection<Holding> holdings, long now) {
        if (holdings.isEmpty()) {
            // No answer matters any more, and a consumer that is replaced gives none.
            inFlight = false;
            waitingSince = -1;
        }
        if (waitingSince >= 0 && now - Math.max(waitingSince, lease.provenAt()) > TOLERATED_MILLIS) {
            problem.report("cannot commit to group " + fleet.group() + " on "
                    + shared.clients().connection() + ": " + (lastError.isEmpty() ? "no answer" : lastError)
                    + "; tasks stop starting until that works again");
        } else {
            problem.clear();
        }
    }

    private static Map<TopicPartition, OffsetAndMetadata> offsetsOf(List<Draft> drafts) {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        drafts.forEach(draft -> offsets.putAll(draft.offsets()));
        return offsets;
    }
}
