package dev.sluice.cli.publish;

import dev.sluice.common.SluiceException;
import dev.sluice.common.Task;
import dev.sluice.producer.Publisher;
import dev.sluice.producer.Receipt;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Sends tasks until the first failure, and counts those that Kafka has acknowledged. Thread-safe. */
final class Delivery {
    private final Publisher publisher;
    private final @Nullable Ids ids;
    private final LongAdder acknowledged = new LongAdder();
    private final CompletableFuture<Throwable> failure = new CompletableFuture<>();

    Delivery(Publisher publisher, @Nullable Ids ids) {
        this.ids = ids;
        this.publisher = publisher;
    }

    synchronized void send(Task<byte[]> task) {
        if (failure.isDone()) {
            throw new CancellationException();
        }
        CompletableFuture<Receipt> stored = publisher.publish(task);
        if (ids != null) {
            ids.expect(stored);
        }
        var unused = stored.whenComplete((receipt, error) -> {
            if (error == null) {
                acknowledged.increment();
            } else {
                fail(error);
            }
            printIds();
        });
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

    void fail(Throwable error) {
        failure.complete(error);
    }

    CompletableFuture<Throwable> failure() {
        return failure;
    }

    /** Waits for the fate of every task sent, and returns how many Kafka has. */
    synchronized long finish() {
        publisher.flush();
        return acknowledged.sum();
    }
}
