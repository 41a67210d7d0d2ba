package dev.sluice.consumer.kafka;

import dev.sluice.common.Fleet;
import dev.sluice.common.wire.DelayLadder;
import dev.sluice.common.wire.Origin;
import dev.sluice.common.wire.TaskHeaders;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.header.Header;

/**
 * Moves tasks down a fleet's {@link DelayLadder}, and off it when they are due: a retry to the ready topic, a delayed
 * task to the queue. It holds only the head of each rung in memory, and commits only what has reached its next home.
 */
final class DelayMover extends Reader implements ConsumerRebalanceListener {
    private static final long IDLE_MILLIS = 250;
    private static final int HEAD_RECORDS = 1_000;
    private static final int HEAD_BYTES = 256 << 10;
    private static final Duration COMMIT_TIMEOUT = Duration.ofSeconds(2);
    /** Under the newer group protocol, offsets expire counting from their last commit. */
    private static final long RECOMMIT_MILLIS = 600_000;

    /** What has been read of one rung and not yet moved. */
    private static final class Rung {
        final ArrayDeque<ConsumerRecord<byte[], byte[]>> head = new ArrayDeque<>();
        long bytes;
        long end;
        long committed = -1;

        long firstUnmoved() {
            return head.isEmpty() ? end : head.getFirst().offset();
        }
    }

    private final Fleet fleet;
    private final Member member;
    private final Consumer<byte[], byte[]> consumer;
    private final Outboxes outboxes;
    private final Map<TopicPartition, Rung> rungs = new HashMap<>();
    /** Set while moved tasks are unacknowledged, when the rungs' offsets must not be committed. */
    private boolean moving;

    private long recommitAt;

    DelayMover(Shared shared, Fleet fleet, Member member, Outboxes outboxes) {
        super("move", fleet.delayTopic(), shared);
        this.fleet = fleet;
        this.member = member;
        this.consumer = member.consumer();
        this.outboxes = outboxes;
    }

    void subscribe() {
        member.subscribe(fleet.delayTopic(), this);
    }

    @Override
    void failed() {
        member.doubt();
    }

    @Override
    void read() {
        member.replaceIfSpent();
        long wait = IDLE_MILLIS;
        for (Rung rung : rungs.values()) {
            if (!rung.head.isEmpty()) {
                wait = Math.min(wait, Math.max(0, releaseAt(rung.head.getFirst()) - System.currentTimeMillis()));
            }
        }
        Feed.pauseOnly(consumer, full());
        for (Batch batch : Batch.of(consumer.poll(Duration.ofMillis(wait)))) {
            Rung rung = rungs.computeIfAbsent(batch.from(), where -> new Rung());
            rung.head.addAll(batch.records());
            rung.bytes += batch.records().stream().mapToLong(DelayMover::sizeOf).sum();
            rung.end = batch.end();
        }
        moveWhatIsDue();
        commit();
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {}

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        try {
            commit();
        } finally {
            onPartitionsLost(partitions);
        }
    }

    @Override
    public void onPartitionsLost(Collection<TopicPartition> partitions) {
        partitions.forEach(rungs::remove);
    }

    @Override
    protected void cleanUp() {
        consumer.close(CloseOptions.timeout(COMMIT_TIMEOUT));
    }

    private Set<TopicPartition> full() {
        return rungs.entrySet().stream()
                .filter(rung -> rung.getValue().head.size() >= HEAD_RECORDS || rung.getValue().bytes >= HEAD_BYTES)
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
    }

    private void moveWhatIsDue() {
        long now = System.currentTimeMillis();
        List<CompletableFuture<Long>> moves = new ArrayList<>();
        moving = true;
        for (Rung rung : rungs.values()) {
            while (!rung.head.isEmpty() && releaseAt(rung.head.getFirst()) <= now) {
                ConsumerRecord<byte[], byte[]> record = rung.head.removeFirst();
                rung.bytes -= sizeOf(record);
                moves.add(move(record, dueOf(record) - now));
            }
        }
        try {
            CompletableFuture.allOf(moves.toArray(CompletableFuture<?>[]::new)).get();
            moving = false;
        } catch (InterruptedException | ExecutionException e) {
            throw new IllegalStateException("stopped while moving delayed tasks", e);
        }
    }

    private CompletableFuture<Long> move(ConsumerRecord<byte[], byte[]> record, long remaining) {
        List<Header> headers = List.of(record.headers().toArray());
        if (remaining > 0) {
            return outboxes.delay.send(
                    DelayLadder.rungFor(remaining), record.key(), record.value(), headers, () -> true);
        }
        Origin origin = Origin.parse(TaskHeaders.text(record.headers(), TaskHeaders.ORIGIN));
        return origin == null
                ? outboxes.queue.send(null, record.key(), record.value(), headers, () -> true)
                : outboxes.ready.send(origin.partition(), record.key(), record.value(), headers, () -> true);
    }

    private void commit() {
        boolean all = shared.clock().millis() >= recommitAt;
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        rungs.forEach((where, rung) -> {
            if (all || rung.firstUnmoved() != rung.committed) {
                offsets.put(where, new OffsetAndMetadata(rung.firstUnmoved()));
            }
        });
        if (moving || offsets.isEmpty()) {
            return;
        }
        try {
            consumer.commitSync(offsets, COMMIT_TIMEOUT);
            rungs.values().forEach(rung -> rung.committed = rung.firstUnmoved());
            recommitAt = all ? shared.clock().millis() + RECOMMIT_MILLIS : recommitAt;
        } catch (RebalanceInProgressException e) {
            // Tried again after the next poll.
        }
    }

    private static long releaseAt(ConsumerRecord<byte[], byte[]> record) {
        return DelayLadder.releaseAt(record.partition(), record.timestamp(), dueOf(record));
    }

    private static long dueOf(ConsumerRecord<byte[], byte[]> record) {
        Instant due = TaskHeaders.instant(record.headers(), TaskHeaders.DUE);
        return due == null ? 0 : due.plusNanos(999_999).toEpochMilli();
    }

    private static long sizeOf(ConsumerRecord<byte[], byte[]> record) {
        return Math.max(0, record.serializedValueSize());
    }
}
