package dev.sluice.cli.publish;

import dev.sluice.common.Task;
import dev.sluice.producer.Publisher;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;

/** Sends tasks until the first failure, and counts those that Kafka has acknowledged. Thread-safe. */
final class Delivery {
    private final Publisher publisher;
    private final LongAdder acknowledged = new LongAdder();
    private final CompletableFuture<Throwable> failure = new CompletableFuture<>();

    Delivery(Publisher publisher) {
        this.publisher = publisher;
    }

    synchronized void send(Task<byte[]> task) {
        if (failure.isDone()) {
            throw new CancellationException();
        }
        var unused = publisher.publish(task).whenComplete((receipt, error) -> {
            if (error == null) {
                acknowledged.increment();
            } else {
                fail(error);
            }
        });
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
