package dev.sluice.consumer.internal.threads;

import java.lang.ref.Reference;
import java.lang.ref.SoftReference;

/**
 * Notices a heap that stays full. A leak can leave just enough of it for the worker's own threads, while every task
 * fails. For one thread.
 */
public final class Headroom {
    private static final int CHUNK_BYTES = 64 << 10;
    private static final long WANTED_BYTES =
            Math.min(32 << 20, Runtime.getRuntime().maxMemory() / 20);
    /** A task that asks for too much gives it back sooner. */
    private static final int PATIENCE = 3;

    /** The JVM clears it before it runs out of memory, so until then there is nothing to find out. */
    private SoftReference<Object> canary = new SoftReference<>(new Object());

    private int shortages;

    /** Call about once a second. Throws {@link OutOfMemoryError} if there was no room several times in a row. */
    @SuppressWarnings("ReachabilityFenceUsage") // It only keeps the compiler from leaving the allocation out.
    public void check() {
        if (canary.get() != null) {
            return;
        }
        try {
            Reference.reachabilityFence(new byte[(int) (WANTED_BYTES / CHUNK_BYTES)][CHUNK_BYTES]);
            canary = new SoftReference<>(new Object());
            shortages = 0;
        } catch (OutOfMemoryError e) {
            if (++shortages >= PATIENCE) {
                throw e;
            }
        }
    }
}
