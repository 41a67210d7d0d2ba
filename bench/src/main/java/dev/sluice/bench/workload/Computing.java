package dev.sluice.bench.workload;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/** A fixed amount of arithmetic. Spinning on a clock would count time off the core as work. */
public final class Computing {
    private static final int SAMPLE_ROUNDS = 1_000_000;
    private static final int SAMPLES = 200;

    private Computing() {}

    /** The rounds that fill a millisecond on this machine, at its fastest. */
    public static int roundsPerMillisecond() {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long fastestNanos = Long.MAX_VALUE;
        for (int sample = 0; sample < SAMPLES; sample++) {
            long start = threads.getCurrentThreadCpuTime();
            run(sample, SAMPLE_ROUNDS);
            fastestNanos = Math.min(fastestNanos, threads.getCurrentThreadCpuTime() - start);
        }
        return (int) (SAMPLE_ROUNDS * 1e6 / fastestNanos);
    }

    static void run(int seed, int rounds) {
        long state = seed | 1;
        for (int round = 0; round < rounds; round++) {
            state ^= state << 13;
            state ^= state >>> 7;
            state ^= state << 17;
        }
        // Never true, which the compiler cannot know, so it has to keep the loop.
        if (state == 0) {
            throw new AssertionError("xorshift reached zero");
        }
    }
}
