package dev.sluice.producer.internal;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Tells which tasks were published behind a failed task of their key, before its failure was known. Thread-safe.
 *
 * <p>Failures are kept in pages, each linked to the next. Only unfinished tasks refer to older pages, so a page is
 * garbage once no task that it could concern is left.
 */
final class FailedKeys {
    private static final int PAGE_SIZE = 4_096;

    /** A task's place in the order of publishing, and the first page that can concern it. */
    record Position(long number, Page page) {}

    /** Task {@code id} failed, and stops its key's tasks with a number above {@code after}, up to {@code last}. */
    record Failure(String id, long after, long last) {}

    private record Key(String queue, ByteBuffer bytes) {}

    static final class Page {
        private final Map<Key, Failure> failures = new ConcurrentHashMap<>();
        private volatile @Nullable Page next;
    }

    private final AtomicLong published = new AtomicLong();
    private volatile Page newest = new Page();

    Position nextPosition() {
        // The page first: every failure that covers the number is then on it or a later one.
        Page page = newest;
        return new Position(published.incrementAndGet(), page);
    }

    /** Stops the key's tasks that have been published so far behind this one. */
    synchronized void add(String queue, byte[] key, String id, Position failed) {
        if (newest.failures.size() >= PAGE_SIZE) {
            Page page = new Page();
            newest.next = page;
            newest = page;
        }
        // What an earlier failure stops stays stopped.
        newest.failures.merge(
                new Key(queue, ByteBuffer.wrap(key)),
                new Failure(id, failed.number(), published.get()),
                (earlier, later) -> new Failure(id, Math.min(earlier.after(), later.after()), later.last()));
    }

    /** The failure that stops this task, if any. */
    @Nullable
    Failure find(String queue, byte[] key, Position task) {
        for (Page page = task.page(); page != null; page = page.next) {
            Failure failure = page.failures.isEmpty() ? null : page.failures.get(new Key(queue, ByteBuffer.wrap(key)));
            if (failure != null && failure.after() < task.number() && task.number() <= failure.last()) {
                return failure;
            }
        }
        return null;
    }
}
