package dev.sluice.consumer.internal.threads;

import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Where a worker's threads come from. Only handlers run on virtual threads, so that they cannot starve the rest.
 *
 * <p>Any thread can be the one that needs a new thread, an application's too. So none inherits thread-locals, and a
 * pool's threads get the context class loader of whoever made the pool.
 */
public final class Threads {
    private static final int FIRST_WITH_VIRTUAL_THREADS = 21;

    public static final boolean HAS_VIRTUAL = Runtime.version().feature() >= FIRST_WITH_VIRTUAL_THREADS;

    private Threads() {}

    public static Thread create(String name, Runnable work) {
        return new Thread(null, work, name, 0, false);
    }

    /** A platform thread for each piece of work at once, for work that may block. What comes after shutdown is dropped. */
    public static ExecutorService asNeeded(String name, Duration keptIdle) {
        return new ThreadPoolExecutor(
                0,
                Integer.MAX_VALUE,
                keptIdle.toMillis(),
                TimeUnit.MILLISECONDS,
                new SynchronousQueue<>(),
                daemons(name),
                new ThreadPoolExecutor.DiscardPolicy());
    }

    public static ExecutorService virtualForHandlers() {
        try {
            Class<?> builders = Class.forName("java.lang.Thread$Builder");
            Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
            builders.getMethod("inheritInheritableThreadLocals", boolean.class).invoke(builder, false);
            Object factory = builders.getMethod("factory").invoke(builder);
            return (ExecutorService) Executors.class
                    .getMethod("newThreadPerTaskExecutor", ThreadFactory.class)
                    .invoke(null, factory);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this JDK has no virtual threads", e);
        }
    }

    public static ThreadFactory daemons(String name) {
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        AtomicInteger count = new AtomicInteger();
        return work -> {
            Thread thread = create(name + "-" + count.incrementAndGet(), work);
            thread.setContextClassLoader(loader);
            thread.setDaemon(true);
            return thread;
        };
    }
}
