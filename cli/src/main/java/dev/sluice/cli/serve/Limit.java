package dev.sluice.cli.serve;

import java.util.concurrent.Semaphore;

/** So many of something at once. One more is refused, never queued. Thread-safe. */
final class Limit {
    /** Closed once, when the use is over. */
    interface Permit extends AutoCloseable {
        @Override
        void close();
    }

    private final Semaphore free;
    private final String description;

    Limit(int most, String what) {
        free = new Semaphore(most);
        description = most + " " + what + " at once";
    }

    /** The operation, counted against this limit while it runs. */
    Routes.Operation around(Routes.Operation operation) {
        return call -> {
            try (Permit permit = take()) {
                operation.serve(call);
            }
        };
    }

    Permit take() {
        return take(1);
    }

    Permit take(int amount) {
        if (!free.tryAcquire(amount)) {
            throw Refusal.busy(description);
        }
        return () -> free.release(amount);
    }
}
