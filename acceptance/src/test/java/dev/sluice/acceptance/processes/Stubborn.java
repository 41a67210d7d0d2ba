package dev.sluice.acceptance.processes;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Work that no interrupt ends, like a read from a socket. */
public final class Stubborn {
    private Stubborn() {}

    public static void sleep(long millis) {
        CompletableFuture.runAsync(
                        () -> {}, CompletableFuture.delayedExecutor(millis, TimeUnit.MILLISECONDS, Runnable::run))
                .join();
    }
}
