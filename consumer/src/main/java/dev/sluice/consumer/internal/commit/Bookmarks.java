package dev.sluice.consumer.internal.commit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.common.internal.log.StateReader;
import dev.sluice.consumer.internal.threads.Clock;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Copies commits to the state topic now and then. Kafka forgets the offsets of a group that has had no member for a
 * week, and a fleet would then run its whole queue again. Used by the member's thread.
 */
final class Bookmarks {
    private static final long EVERY_MILLIS = 60_000;

    private final Clock clock;
    private final Storage storage;
    private long dueAt;

    Bookmarks(Clock clock, Storage storage) {
        this.clock = clock;
        this.storage = storage;
        this.dueAt = clock.millis() + EVERY_MILLIS;
    }

    void keepIfDue(List<OwnedPartition> owned) {
        if (clock.millis() >= dueAt) {
            var unused = keep(owned);
        }
    }

    CompletableFuture<?> keep(List<OwnedPartition> owned) {
        long staleAt = clock.millis() + EVERY_MILLIS;
        dueAt = staleAt;
        return CompletableFuture.allOf(
                owned.stream().map(partition -> keep(partition, staleAt)).toArray(CompletableFuture<?>[]::new));
    }

    private CompletableFuture<?> keep(OwnedPartition partition, long staleAt) {
        PendingCommit last = partition.last;
        if (last == null
                || last.note().equals(partition.bookmarked)
                || last.summary().queue().high() == 0) {
            return CompletableFuture.completedFuture(null);
        }
        return storage.write(
                        StateReader.bookmarkKey(partition.number()),
                        last.note().getBytes(UTF_8),
                        () -> !partition.dropped && clock.millis() < staleAt)
                .thenRun(() -> partition.bookmarked = last.note());
    }
}
