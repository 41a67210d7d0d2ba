package dev.sluice.consumer.internal.schedule;

import java.util.List;

/**
 * One queue of a worker at one moment.
 *
 * @param retrying keys that wait in place for their next attempt
 * @param gated keys held back by a type's pause, cap or circuit breaker, or by the fence
 * @param oldestReadyMillis the timestamp of the oldest task that needs only a slot, or 0
 * @param hasTasksDue whether some task should be starting, as far as its own state, pauses and rate limits go
 * @param parkingRoom how many more keys may be parked
 */
public record QueueReport(
        int bufferedTasks,
        long bufferedBytes,
        int retrying,
        int gated,
        long oldestReadyMillis,
        boolean hasTasksDue,
        int parkingRoom,
        List<PartitionReport> partitions) {

    /** Whether so many keys are parked that nothing more is read. */
    public boolean parkingFull() {
        return parkingRoom <= 0;
    }

    /** How long the oldest task that needs only a slot has been in the queue. */
    public long longestWait(long wallNow) {
        return oldestReadyMillis == 0 ? 0 : Math.max(0, wallNow - oldestReadyMillis);
    }
}
