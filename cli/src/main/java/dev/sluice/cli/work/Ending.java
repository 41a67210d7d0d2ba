package dev.sluice.cli.work;

import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** The first reason for a command to stop. Any thread can give one, even on a full heap. */
final class Ending {
    private boolean reached;
    private @Nullable Throwable failure;

    synchronized void reach() {
        reached = true;
        notifyAll();
    }

    synchronized void fail(Throwable cause) {
        failure = reached ? failure : cause;
        reach();
    }

    synchronized void await() throws InterruptedException {
        while (!reached) {
            wait();
        }
    }

    synchronized void throwIfFailed() {
        if (failure != null) {
            throw new CompletionException(failure);
        }
    }
}
