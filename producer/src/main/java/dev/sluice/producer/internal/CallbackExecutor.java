package dev.sluice.producer.internal;

import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Completes futures, and so runs users' continuations, away from Kafka's I/O thread. One runner takes them in order.
 * A continuation may block on one that is queued behind it, so a runner that stalls is relieved by a new one. Idle
 * threads end by themselves.
 */
final class CallbackExecutor implements Executor {
    private static final long STALL_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private final Queue<Runnable> queue = new ConcurrentLinkedQueue<>();
    private final AtomicReference<@Nullable Runner> onDuty = new AtomicReference<>();
    private final Set<Runner> relieved = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean watched = new AtomicBoolean();
    private final Executor threads = new ThreadPoolExecutor(
            0, Integer.MAX_VALUE, 2, TimeUnit.SECONDS, new SynchronousQueue<>(), CallbackThread::new);

    /** The callback must not throw. */
    @Override
    public void execute(Runnable callback) {
        queue.add(callback);
        if (onDuty.get() == null) {
            replace(null);
        }
    }

    boolean ownsCurrentThread() {
        return Thread.currentThread() instanceof CallbackThread thread && thread.owner() == this;
    }

    /** Waits until every callback given so far has returned. Not to be called from one. */
    void awaitReturned() {
        CompletableFuture<Boolean> reached = new CompletableFuture<>();
        execute(() -> reached.complete(true));
        reached.join();
        relieved.forEach(runner -> runner.ended.join());
    }

    private void replace(@Nullable Runner expected) {
        Runner runner = new Runner();
        if (!onDuty.compareAndSet(expected, runner)) {
            return;
        }
        if (expected != null) {
            relieved.add(expected);
        }
        threads.execute(runner);
        if (watched.compareAndSet(false, true)) {
            threads.execute(this::watch);
        }
    }

    private void watch() {
        do {
            Runnable head = queue.peek();
            LockSupport.parkNanos(STALL_NANOS);
            if (head != null && head == queue.peek()) {
                replace(onDuty.get());
            }
            relieved.removeIf(runner -> runner.ended.isDone());
            watched.set(false);
        } while (onDuty.get() != null && watched.compareAndSet(false, true));
    }

    private final class Runner implements Runnable {
        final CompletableFuture<Boolean> ended = new CompletableFuture<>();

        @Override
        public void run() {
            Runnable callback;
            while (onDuty.get() == this && (callback = queue.poll()) != null) {
                callback.run();
                // One continuation's interrupt is not the next one's.
                Thread.interrupted();
            }
            ended.complete(true);
            if (onDuty.compareAndSet(this, null) && !queue.isEmpty()) {
                replace(null);
            }
        }
    }

    private final class CallbackThread extends Thread {
        CallbackThread(Runnable work) {
            super(work, "sluice-publisher-callbacks");
            setDaemon(true);
        }

        CallbackExecutor owner() {
            return CallbackExecutor.this;
        }
    }
}
