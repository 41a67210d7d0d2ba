package dev.sluice.bench.trial;

import dev.sluice.bench.workload.Tally;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.util.concurrent.locks.LockSupport;

/** Finds the live heap by a full collection after each of the first three quarters of a run. */
final class Scales {
    private static final int QUARTERS = 4;

    private final Tally tally;
    private long heaviestBytes;
    private long pausedNanos;

    Scales(Tally tally) {
        this.tally = tally;
    }

    void start() {
        Thread thread = new Thread(this::watch, "scales");
        thread.setDaemon(true);
        thread.start();
    }

    /** Less the tally's own byte for each task. */
    synchronized long heaviestBytes() {
        return Math.max(0, heaviestBytes - tally.total());
    }

    /** How long the collections have held the run up. */
    synchronized long pausedNanos() {
        return pausedNanos;
    }

    private void watch() {
        for (int quarter = 1; quarter < QUARTERS; quarter++) {
            while (tally.succeeded() < tally.total() / QUARTERS * quarter) {
                LockSupport.parkNanos(5_000_000);
            }
            weigh();
        }
    }

    private synchronized void weigh() {
        if (tally.clockStopped().isDone()) {
            return;
        }
        long began = System.nanoTime();
        System.gc();
        pausedNanos += System.nanoTime() - began;
        long live = ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP)
                .mapToLong(pool -> pool.getCollectionUsage().getUsed())
                .sum();
        heaviestBytes = Math.max(heaviestBytes, live);
    }
}
