package dev.sluice.consumer.internal.schedule;

import dev.sluice.common.PauseReason;
import org.jspecify.annotations.Nullable;

/**
 * One partition at one moment.
 *
 * @param version rises with every change that a commit would record
 * @param running attempts in progress
 * @param forwarding tasks on their way to another topic
 * @param unfinished tasks below the high marks that are unfinished, in memory or not
 * @param queueHigh the queue's first offset that was never read
 * @param paused why it is not being read or its tasks are not starting, or null
 */
public record PartitionReport(
        Claim claim,
        long version,
        CommitNeed commitNeed,
        int running,
        int forwarding,
        long unfinished,
        long queueHigh,
        long readyHigh,
        int parkedKeys,
        @Nullable PauseReason paused) {

    /**
     * @param changed whether the last commit is out of date
     * @param awaited whether a task waits for the next
     * @param hurried whether commits should follow each other closely, because the last owner died
     */
    public record CommitNeed(boolean changed, boolean awaited, boolean hurried) {}
}
