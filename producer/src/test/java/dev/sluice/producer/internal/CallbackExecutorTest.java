package dev.sluice.producer.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class CallbackExecutorTest {
    @Test
    void oneThatWaitsForALaterOneIsOvertakenAndStillAwaited() {
        CallbackExecutor callbacks = new CallbackExecutor();
        CompletableFuture<Integer> later = new CompletableFuture<>();
        AtomicInteger seen = new AtomicInteger();

        callbacks.execute(() -> seen.set(later.join()));
        callbacks.execute(() -> later.complete(7));
        callbacks.awaitReturned();

        assertThat(seen).hasValue(7);
    }
}
