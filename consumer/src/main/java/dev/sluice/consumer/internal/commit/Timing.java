package dev.sluice.consumer.internal.commit;

/**
 * @param leaseMillis how long after a commit was sent the group is sure to count the worker as a member
 * @param drainMillis how long running tasks get to finish when the worker stops
 */
public record Timing(long leaseMillis, long drainMillis) {}
