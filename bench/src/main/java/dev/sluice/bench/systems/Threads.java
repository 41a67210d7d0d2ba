package dev.sluice.bench.systems;

import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;

/** The peers' threads for handlers that wait: virtual where the JDK has them, as Sluice's are. */
final class Threads {
    private static final boolean VIRTUAL = Runtime.version().feature() >= 21;

    private Threads() {}

    static ThreadFactory factory() {
        if (!VIRTUAL) {
            return Executors.defaultThreadFactory();
        }
        try {
            Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
            return (ThreadFactory) Class.forName("java.lang.Thread$Builder")
                    .getMethod("factory")
                    .invoke(builder);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("no virtual threads", e);
        }
    }

    /** Runs each task at once. */
    static Executor unbounded() {
        ThreadFactory factory = factory();
        return VIRTUAL ? task -> factory.newThread(task).start() : Executors.newCachedThreadPool(factory);
    }
}
