package dev.sluice.consumer.kafka;

import dev.sluice.common.wire.DelayLadder;
import dev.sluice.common.wire.TaskHeaders;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * The head of one partition of a delay topic. It releases nothing more until its last release is acknowledged and
 * committed, so a handover or a crash can repeat that one release at most.
 */
final class Rung {
    private static final int HEAD_RECORDS = 2_000;
    private static final int HEAD_BYTES = 1 << 20;

    private final ArrayDeque<ConsumerRecord<byte[], byte[]>> head = new ArrayDeque<>();
    private long bytes;
    private long end;
    private long committed = -1;
    private CompletableFuture<?> moves = CompletableFuture.completedFuture(null);
    private boolean awaitsCommit;

    /** False once the partition is another worker's. Read by the outboxes. */
    volatile boolean owned = true;

    static long dueOf(ConsumerRecord<byte[], byte[]> record) {
        Instant due = TaskHeaders.instant(record.headers(), TaskHeaders.DUE);
        return due == null ? 0 : due.plusNanos(999_999).toEpochMilli();
    }

    void add(Batch batch) {
        head.addAll(batch.records());
        bytes += batch.records().stream().mapToLong(Rung::sizeOf).sum();
        end = batch.end();
    }

    boolean isFull() {
        return head.size() >= HEAD_RECORDS || bytes >= HEAD_BYTES;
    }

    long nextRelease() {
        if (head.isEmpty()) {
            return Long.MAX_VALUE;
        }
        ConsumerRecord<byte[], byte[]> first = head.getFirst();
        return DelayLadder.releaseAt(first.partition(), first.timestamp(), dueOf(first));
    }

    void release(long now, Function<ConsumerRecord<byte[], byte[]>, CompletableFuture<?>> move) {
        List<CompletableFuture<?>> moved = new ArrayList<>();
        while (!awaitsCommit && nextRelease() <= now) {
            bytes -= sizeOf(head.getFirst());
            moved.add(move.apply(head.removeFirst()));
        }
        if (!moved.isEmpty()) {
            moves = CompletableFuture.allOf(moved.toArray(CompletableFuture<?>[]::new));
            awaitsCommit = true;
        }
    }

    CompletableFuture<?> moves() {
        return moves;
    }

    boolean awaitsCommit() {
        return awaitsCommit;
    }

    /** The offset to commit, or -1 if there is none or, unless {@code evenIfSame}, it is committed already. */
    long toCommit(boolean evenIfSame) {
        long offset = head.isEmpty() ? end : head.getFirst().offset();
        return moves.isDone() && !moves.isCompletedExceptionally() && (evenIfSame || offset != committed) ? offset : -1;
    }

    void committed(long offset) {
        committed = offset;
        awaitsCommit = false;
    }

    private static long sizeOf(ConsumerRecord<byte[], byte[]> record) {
        return Math.max(0, record.serializedValueSize());
    }
}
