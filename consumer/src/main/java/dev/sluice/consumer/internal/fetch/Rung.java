package dev.sluice.consumer.internal.fetch;

import dev.sluice.common.internal.wire.DelayLadder;
import dev.sluice.common.internal.wire.TaskHeaders;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.errors.InterruptException;

/**
 * The head of one partition of a delay topic. It releases nothing more until its last release is acknowledged and
 * committed, so a handover or a crash can repeat that one release at most.
 */
final class Rung {
    private static final int HEAD_RECORDS = 2_000;
    private static final int HEAD_BYTES = 1 << 20;

    private record Step(ConsumerRecord<byte[], byte[]> record, long releaseAt, long bytes) {}

    private final ArrayDeque<Step> head = new ArrayDeque<>();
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

    void add(Batch batch, long now) {
        for (ConsumerRecord<byte[], byte[]> record : batch.records()) {
            // A writer whose clock is ahead must not hold up the records behind its own.
            long entered = Math.min(record.timestamp(), now);
            long size = Math.max(0, record.serializedValueSize())
                    + Math.max(0, record.serializedKeySize())
                    + PollBudget.sizeOf(record.headers());
            head.addLast(new Step(record, DelayLadder.releaseAt(record.partition(), entered, dueOf(record)), size));
            bytes += size;
        }
        end = batch.end();
    }

    boolean isFull() {
        return head.size() >= HEAD_RECORDS || bytes >= HEAD_BYTES;
    }

    long nextRelease() {
        return head.isEmpty() ? Long.MAX_VALUE : head.getFirst().releaseAt();
    }

    void release(long now, Function<ConsumerRecord<byte[], byte[]>, CompletableFuture<?>> move) {
        List<CompletableFuture<?>> moved = new ArrayList<>();
        while (!awaitsCommit && nextRelease() <= now) {
            bytes -= head.getFirst().bytes();
            moved.add(move.apply(head.removeFirst().record()));
        }
        if (!moved.isEmpty()) {
            moves = CompletableFuture.allOf(moved.toArray(CompletableFuture<?>[]::new));
            awaitsCommit = true;
        }
    }

    void awaitMoves(long millis) {
        try {
            moves.get(millis, TimeUnit.MILLISECONDS);
        } catch (TimeoutException | ExecutionException e) {
            // It then has nothing to commit.
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }

    boolean awaitsCommit() {
        return awaitsCommit;
    }

    /** The offset to commit, or -1 if there is none or, unless {@code evenIfSame}, it is committed already. */
    long toCommit(boolean evenIfSame) {
        long offset = head.isEmpty() ? end : head.getFirst().record().offset();
        return moves.isDone() && !moves.isCompletedExceptionally() && (evenIfSame || offset != committed) ? offset : -1;
    }

    void committed(long offset) {
        committed = offset;
        awaitsCommit = false;
    }
}
