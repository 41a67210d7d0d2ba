package dev.sluice.consumer.internal.fetch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.common.internal.wire.Control;
import dev.sluice.consumer.internal.fetch.Holding.Draft;
import dev.sluice.consumer.internal.threads.Clock;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Copies commits to the state topic now and then. Kafka forgets the offsets of a group that has had no member for a
 * week, and a fleet would then run its whole queue again. Used by the queue's reader thread.
 */
final class Bookmarks {
    /** Of a record's key, before the partition's number. */
    static final String PREFIX = "bookmark/";

    private static final long EVERY_MILLIS = 60_000;
    private static final long LAST_WAIT_MILLIS = 3_000;

    private final Clock clock;
    private final Outbox state;
    private long dueAt;

    Bookmarks(Clock clock, Outbox state) {
        this.clock = clock;
        this.state = state;
        this.dueAt = clock.millis() + EVERY_MILLIS;
    }

    void keepIfDue(Collection<Holding> holdings) {
        if (clock.millis() >= dueAt) {
            var unused = keep(holdings);
        }
    }

    /** For a worker that is stopping. Without them, a minute's tasks at most would run again. */
    void keepAndWait(Collection<Holding> holdings) {
        keep(holdings)
                .completeOnTimeout(null, LAST_WAIT_MILLIS, TimeUnit.MILLISECONDS)
                .exceptionally(stale -> null)
                .join();
    }

    private CompletableFuture<Void> keep(Collection<Holding> holdings) {
        long staleAt = clock.millis() + EVERY_MILLIS;
        dueAt = staleAt;
        return CompletableFuture.allOf(
                holdings.stream().map(holding -> keep(holding, staleAt)).toArray(CompletableFuture<?>[]::new));
    }

    private CompletableFuture<?> keep(Holding holding, long staleAt) {
        Draft draft = holding.last;
        if (draft == null || draft.note().equals(holding.bookmarked) || draft.isBlank()) {
            return CompletableFuture.completedFuture(null);
        }
        return state.send(
                        Control.RECORDS_PARTITION,
                        (PREFIX + holding.partition.number()).getBytes(UTF_8),
                        draft.note().getBytes(UTF_8),
                        List.of(),
                        () -> !holding.partition.isDropped() && clock.millis() < staleAt)
                .thenRun(() -> holding.bookmarked = draft.note());
    }
}
