package dev.sluice.consumer;

import java.util.List;

/**
 * A worker's state at one moment.
 *
 * @param live false if only a restart can help
 * @param ready true while it is in its groups and nothing keeps it from making progress; a full pool is ready
 * @param problems what keeps it from making progress, each with the way out
 */
public record Health(
        boolean live,
        boolean ready,
        List<String> problems,
        int concurrency,
        int busySlots,
        int bufferedTasks,
        long bufferedBytes,
        List<PartitionHealth> partitions) {

    /**
     * One partition that the worker owns.
     *
     * @param backlog its unfinished tasks, read or not
     * @param paused whether reading is paused
     * @param parkedKeys keys whose waiting tasks were dropped from memory, to be read again
     */
    public record PartitionHealth(String queue, int partition, long backlog, boolean paused, int parkedKeys) {}
}
