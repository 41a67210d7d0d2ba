package dev.sluice.cli.publish;

import dev.sluice.cli.shell.Output;
import dev.sluice.producer.Receipt;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;

/** Prints the ids of stored tasks in the order of the input, whatever the order of Kafka's answers. Thread-safe. */
final class Ids {
    private final Output out;
    private final Queue<CompletableFuture<Receipt>> unprinted = new ArrayDeque<>();
    private boolean readerLeft;

    Ids(Output out) {
        this.out = out;
    }

    synchronized void expect(CompletableFuture<Receipt> receipt) {
        unprinted.add(receipt);
    }

    /** A reader that has seen enough ids does not stop the publishing. */
    synchronized void printAnswered() {
        try {
            while (!unprinted.isEmpty() && unprinted.element().isDone()) {
                CompletableFuture<Receipt> receipt = unprinted.remove();
                if (!readerLeft && !receipt.isCompletedExceptionally()) {
                    out.line(receipt.join().id());
                }
            }
            if (!readerLeft) {
                out.flush();
            }
        } catch (Output.ReaderLeft e) {
            readerLeft = true;
        }
    }
}
