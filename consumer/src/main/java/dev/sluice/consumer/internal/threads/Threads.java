package dev.sluice.consumer.internal.threads;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Where a worker's threads come from. Only handlers run on virtual threads, so that they cannot starve the rest. */
public final class Threads {
    private static final int FIRST_WITH_VIRTUAL_THREADS = 21;

    public static final boolean HAS_VIRTUAL = Runtime.version().feature() >= FIRST_WITH_VIRTUAL_THREADS;

    private Threads() {}

    /** A platform thread for each piece of work at once, for users' code that may block. */
    public static ExecutorService asNeeded(String name) {
        return Executors.newCachedThreadPool(daemons(name));
    }

    public static ExecutorService virtualForHandlers() {
        try {
            return (ExecutorService)
                    Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this JDK has no virtual threads", e);
        }
    }

    /** Platform threads that exist only while there is work. */
    public static ScheduledThreadPoolExecutor onDemand(String name, int threads) {
        var executor = new ScheduledThreadPoolExecutor(threads, daemons(name));
        executor.setKeepAliveTime(30, TimeUnit.SECONDS);
        executor.allowCoreThreadTimeOut(true);
        // What arrives after shutdown belongs to partitions that have been let go.
        executor.setRejectedExecutionHandler(new ThreadPoolExecutor.DiscardPolicy());
        return executor;
    }

    private static ThreadFactory daemons(String name) {
        AtomicInteger count = new AtomicInteger();
        return work -> {
            Thread thread = new Thread(work, name + "-" + count.incrementAndGet());
            thread.setDaemon(true);
            return thread;
        };
    }
}
