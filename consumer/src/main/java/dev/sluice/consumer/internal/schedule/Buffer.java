package dev.sluice.consumer.internal.schedule;

/** A count of the jobs in memory and of their size. */
final class Buffer {
    int jobs;
    long bytes;

    void add(int moreJobs, long moreBytes) {
        jobs += moreJobs;
        bytes += moreBytes;
    }

    /** Whether it holds less than {@code eighths}/8 of the limits, split {@code ways} ways. True when empty. */
    boolean isBelow(Limits limits, int eighths, int ways) {
        long scale = 8L * ways;
        return jobs * scale < (long) limits.tasks() * eighths && bytes * scale < limits.bytes() * eighths;
    }
}
