package dev.sluice.consumer.internal.commit;

/**
 * @param leaseMillis how long after a commit was sent the group is sure to count the worker as a member
 * @param drainMillis how long running tasks get to finish before their partition is given up
 * @param rebalanceMillis how long a rebalance can be kept waiting
 */
public record Timing(long leaseMillis, long drainMillis, long rebalanceMillis) {}
