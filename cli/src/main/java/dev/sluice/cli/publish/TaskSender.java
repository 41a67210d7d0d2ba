package dev.sluice.cli.publish;

import dev.sluice.common.SluiceException;
import dev.sluice.common.Task;
import dev.sluice.producer.Publisher;
import dev.sluice.producer.Receipt;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * Sends tasks until the first failure, and knows up to where Kafka has them all. Thread-safe, with one thread sending.
 */
final class TaskSender {
    /**
     * How far sending may run ahead of the first task that is not stored. It bounds what a resumed run repeats, and is
     * below the publisher's buffer so that the wait for room is here, where a failure ends it.
     */
    private static final long WINDOW_BYTES = 24 << 20;
    /** More than the publisher counts for a task's own headers and its future. */
    private static final int TASK_BYTES = 512;

    /**
     * @param stored how many tasks Kafka has
     * @param storedLater how many of them come after {@code firstNotStored}
     * @param waiting whether any task has no answer yet
     */
    record Progress(long stored, Place firstNotStored, long storedLater, boolean waiting) {}

    private record Sent(Place place, long bytes, CompletableFuture<Receipt> receipt) {
        boolean isStored() {
            return receipt.isDone() && !receipt.isCompletedExceptionally();
        }
    }

    private final Publisher publisher;
    private final @Nullable Ids ids;
    private final LongAdder stored = new LongAdder();
    private final CompletableFuture<Throwable> failure = new CompletableFuture<>();
    /** Held through each publish, so that none is under way once {@link #finish} has had it. */
    private final Object sending = new Object();

    // Guarded by this.
    private final Queue<Sent> window = new ArrayDeque<>();
    private long windowBytes;
    private Place firstUnsent;

    TaskSender(Publisher publisher, Place start, @Nullable Ids ids) {
        this.ids = ids;
        this.publisher = publisher;
        this.firstUnsent = start;
    }

    /** The input has nothing between the last task that was sent and this place. */
    synchronized void reach(Place place) {
        if (firstUnsent.isBefore(place)) {
            firstUnsent = place;
        }
    }

    /** Sends the task at the place last reached. No later task is before {@code next}. */
    void send(Task<byte[]> task, Place next) {
        long bytes = TASK_BYTES + task.payload().length + (task.key() == null ? 0L : task.key().length);
        for (Sent oldest = blocking(bytes); oldest != null && !failure.isDone(); oldest = blocking(bytes)) {
            // A failed task stays in the window, and its own continuation reports it.
            var awaited = oldest.receipt().isCompletedExceptionally() ? failure : oldest.receipt();
            CompletableFuture.anyOf(awaited, failure)
                    .exceptionally(error -> error)
                    .join();
        }
        synchronized (sending) {
            if (failure.isDone()) {
                throw new CancellationException();
            }
            CompletableFuture<Receipt> receipt = publisher.publish(task);
            add(bytes, receipt, next);
            if (ids != null) {
                ids.expect(receipt);
            }
            var unused = receipt.whenComplete((answer, error) -> {
                if (error == null) {
                    stored.increment();
                } else {
                    fail(error);
                }
                printIds();
            });
        }
    }

    void fail(Throwable error) {
        failure.complete(error);
    }

    CompletableFuture<Throwable> failure() {
        return failure;
    }

    /** Waits for the fate of every task sent. */
    void finish() {
        synchronized (sending) {
            publisher.flush();
        }
    }

    synchronized Progress progress() {
        Sent first = firstNotStored();
        return new Progress(
                stored.sum(),
                first == null ? firstUnsent : first.place(),
                window.stream().filter(Sent::isStored).count(),
                window.stream().anyMatch(sent -> !sent.receipt().isDone()));
    }

    private synchronized void add(long bytes, CompletableFuture<Receipt> receipt, Place next) {
        window.add(new Sent(firstUnsent, bytes, receipt));
        windowBytes += bytes;
        firstUnsent = next;
    }

    /** The task to wait for, unless there is room for so many bytes. */
    private synchronized @Nullable Sent blocking(long bytes) {
        Sent first = firstNotStored();
        return windowBytes + bytes > WINDOW_BYTES ? first : null;
    }

    private @Nullable Sent firstNotStored() {
        while (!window.isEmpty() && window.element().isStored()) {
            windowBytes -= window.remove().bytes();
        }
        return window.peek();
    }

    private void printIds() {
        try {
            if (ids != null) {
                ids.printAnswered();
            }
        } catch (SluiceException e) {
            fail(e);
        }
    }
}
