package dev.sluice.consumer.internal.observe;

import dev.sluice.consumer.Health.PollLoop;
import java.lang.management.ManagementFactory;
import java.util.Arrays;

/** How late a loop comes round, and how hard its thread works. That thread records, and any may read. */
public final class LoopTimer {
    private static final int ROUNDS = 512;
    private static final long WINDOW_NANOS = 5_000_000_000L;

    private final long[] delays = new long[ROUNDS];
    private long rounds;
    private long windowStart = System.nanoTime();
    private long cpuAtStart;
    private double utilisation;

    public synchronized void round(long tookNanos, long meantToWaitMillis) {
        delays[(int) (rounds++ % ROUNDS)] = Math.max(0, tookNanos - meantToWaitMillis * 1_000_000);
        long now = System.nanoTime();
        if (now - windowStart >= WINDOW_NANOS) {
            long cpu = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
            utilisation = (double) (cpu - cpuAtStart) / (now - windowStart);
            cpuAtStart = cpu;
            windowStart = now;
        }
    }

    public synchronized PollLoop read() {
        long[] sorted = Arrays.copyOf(delays, (int) Math.max(1, Math.min(rounds, ROUNDS)));
        Arrays.sort(sorted);
        return new PollLoop(
                sorted[sorted.length * 95 / 100] / 1e6, sorted[sorted.length * 99 / 100] / 1e6, utilisation);
    }
}
