package dev.sluice.bench.workload;

import java.util.Locale;

/** What is published and what a handler does with it. Every system gets the same. */
public enum Workload {
    NO_OP(2_000_000, 10_000, 64, 0),
    JSON(2_000_000, 10_000, 64, 0),
    IO_1000(1_000_000, 100_000, 1_000, 10),
    IO_10000(2_000_000, 100_000, 10_000, 10),
    SKEWED(50_000, 10_000, 256, 2),
    STRAGGLER(1_000_000, 100_000, 256, 5),
    CPU(20_000, 10_000, 64, 0),
    LATENCY(40_000, 10_000, 64, 0),
    RETRY_STORM(1_000_000, 100_000, 1_000, 10),
    RETRY_STORM_UNORDERED(1_000_000, 100_000, 1_000, 10),
    PUBLISH(2_000_000, 10_000, 1, 0);

    public static final int PARTITIONS = 8;
    public static final int LIVE_TASKS_PER_SECOND = 2_000;
    /** Sluice's default first backoff. */
    public static final long BACKOFF_MILLIS = 1_000;

    public static final int MOST_KEYS = 100_000;

    private static final int STRAGGLE_EVERY = 10_000;
    private static final int STRAGGLE_MILLIS = 5_000;
    private static final int FAIL_EVERY = 10;

    private final int tasks;
    private final int keys;
    private final int concurrency;
    private final int sleepMillis;

    Workload(int tasks, int keys, int concurrency, int sleepMillis) {
        this.tasks = tasks;
        this.keys = keys;
        this.concurrency = concurrency;
        this.sleepMillis = sleepMillis;
    }

    public int tasks() {
        return tasks;
    }

    /** The same for workloads whose tasks are. */
    public String keyPattern() {
        return (this == SKEWED ? "zipf-" : "even-") + keys;
    }

    int keys() {
        return keys;
    }

    public int concurrency() {
        return concurrency;
    }

    public boolean waits() {
        return sleepMillis > 0;
    }

    public boolean fails() {
        return this == RETRY_STORM || this == RETRY_STORM_UNORDERED;
    }

    public boolean ordered() {
        return this != RETRY_STORM_UNORDERED;
    }

    int sleepMillis(int index) {
        return this == STRAGGLER && index % STRAGGLE_EVERY == STRAGGLE_EVERY / 2 ? STRAGGLE_MILLIS : sleepMillis;
    }

    boolean failsOnce(int index) {
        return fails() && index % FAIL_EVERY == 0;
    }

    /** How many tasks are on the clock. The idle wait for the last straggler or backoff says nothing of a system. */
    int timed(int total) {
        return this == STRAGGLER || fails() ? total / 10 * 9 : total;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
