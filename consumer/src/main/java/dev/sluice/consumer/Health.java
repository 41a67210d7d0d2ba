package dev.sluice.consumer;

import dev.sluice.common.PauseReason;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A worker's state at one moment.
 *
 * @param live false if only a restart can help
 * @param ready true while it is in its groups and nothing keeps it from making progress; a full pool is ready
 * @param problems what keeps it from making progress, each with the way out
 * @param overloaded whether it needs help: tasks have waited 10 s for a slot, or its poll loop is a second late
 * @param utilisation the share of its slots that were busy over about the last ten seconds
 */
public record Health(
        boolean live,
        boolean ready,
        List<String> problems,
        boolean overloaded,
        int concurrency,
        int busySlots,
        double utilisation,
        int bufferedTasks,
        long bufferedBytes,
        PollLoop pollLoop,
        List<PartitionHealth> partitions) {

    /**
     * The recent rounds of the busiest poll loop.
     *
     * @param delayP95Millis how much longer a round took than it meant to wait
     * @param utilisation the share of one core that its thread used
     */
    public record PollLoop(double delayP95Millis, double delayP99Millis, double utilisation) {}

    /**
     * One partition that the worker owns.
     *
     * @param backlog its unfinished tasks, read or not
     * @param paused why it is not being read or its tasks are not starting, or null
     * @param parkedKeys keys whose waiting tasks were dropped from memory, to be read again
     */
    public record PartitionHealth(
            String queue,
            int partition,
            long backlog,
            @Nullable PauseReason paused,
            int parkedKeys) {}
}
