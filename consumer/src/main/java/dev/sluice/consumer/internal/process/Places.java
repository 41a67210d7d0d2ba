package dev.sluice.consumer.internal.process;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * How many children a pool keeps, and which of them are free. A place is one thread's duty to keep one child alive.
 * Places up to the pool's first size are opened ahead. More are opened only for tasks that would otherwise wait, so a
 * high limit starts no process by itself. Thread-safe.
 */
final class Places {
    private final int ahead;
    private final Runnable open;
    private final Consumer<PoolChild> dismiss;
    /** Not a monitor, in which a waiting virtual thread would hold its carrier. */
    private final ReentrantLock lock = new ReentrantLock();

    private final Condition freed = lock.newCondition();

    // Guarded by the lock.
    /** First in, first out, which gives a new child the most time to warm up. */
    private final Deque<PoolChild> idle = new ArrayDeque<>();

    private final Set<PoolChild> lent = new HashSet<>();
    private final Set<PoolChild> dismissed = new HashSet<>();
    private int limit;
    private int places;
    private int waiting;

    /**
     * @param open starts the thread of a new place
     * @param dismiss tells a child that has no task to leave, without blocking
     */
    Places(int ahead, Runnable open, Consumer<PoolChild> dismiss) {
        this.ahead = ahead;
        this.open = open;
        this.dismiss = dismiss;
    }

    /** Children beyond the limit leave as soon as they have no task. */
    void limit(int most) {
        change(() -> limit = most);
    }

    /** A new child can take tasks. */
    void ready(PoolChild child) {
        change(() -> idle.add(child));
    }

    /** Null if none was free in this time. */
    @Nullable
    PoolChild take(long nanos) throws InterruptedException {
        lock.lockInterruptibly();
        waiting++;
        try {
            adjust();
            long left = nanos;
            while (idle.isEmpty() && left > 0) {
                left = freed.awaitNanos(left);
            }
            PoolChild child = idle.poll();
            if (child != null) {
                lent.add(child);
            }
            return child;
        } finally {
            waiting--;
            lock.unlock();
        }
    }

    void giveBack(PoolChild child) {
        change(() -> {
            if (lent.remove(child)) {
                idle.add(child);
            }
        });
    }

    /** Forgets a child that has ended. True if it was dismissed, so that its place is closed. */
    boolean ended(PoolChild child) {
        lock.lock();
        try {
            idle.remove(child);
            lent.remove(child);
            return dismissed.remove(child);
        } finally {
            lock.unlock();
        }
    }

    /** For a place that has no child. True if it was one too many, and is now closed. */
    boolean closeIfSpare() {
        lock.lock();
        try {
            boolean spare = places > limit;
            places -= spare ? 1 : 0;
            return spare;
        } finally {
            lock.unlock();
        }
    }

    private void change(Runnable change) {
        lock.lock();
        try {
            change.run();
            adjust();
        } finally {
            lock.unlock();
        }
    }

    private void adjust() {
        while (places > limit && !idle.isEmpty()) {
            PoolChild spare = idle.removeLast();
            places--;
            dismissed.add(spare);
            dismiss.accept(spare);
        }
        while (places < Math.min(limit, Math.max(ahead, lent.size() + waiting))) {
            open.run();
            places++;
        }
        if (!idle.isEmpty()) {
            freed.signal();
        }
    }
}
