package dev.sluice.admin;

import dev.sluice.common.PauseReason;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One partition of a queue, together with the retries and redrives that came back to it.
 *
 * @param owner a {@link WorkerStatus#name}; with no owner, what a dead worker was running counts as ready
 * @param committed the offset of the queue's lowest unfinished task
 * @param end the offset that the next published task will get
 * @param arrived every task so far, including each return of a retry or redrive
 * @param paused why its owner is not reading it, or not starting its tasks
 * @param parkedKeys keys whose tasks were left in Kafka, so that they do not crowd the buffer
 * @param finishing how many of the running tasks are on former owners, by their names
 */
public record PartitionStatus(
        int partition,
        @Nullable String owner,
        long ready,
        long running,
        long retrying,
        @Nullable Duration oldestReadyAge,
        long committed,
        long end,
        long arrived,
        @Nullable PauseReason paused,
        int parkedKeys,
        @Nullable HoldingTask holding,
        Map<String, Long> finishing) {

    public PartitionStatus {
        finishing = Collections.unmodifiableMap(new TreeMap<>(finishing));
    }

    /** For a partition with no task on a former owner. */
    public PartitionStatus(
            int partition,
            @Nullable String owner,
            long ready,
            long running,
            long retrying,
            @Nullable Duration oldestReadyAge,
            long committed,
            long end,
            long arrived,
            @Nullable PauseReason paused,
            int parkedKeys,
            @Nullable HoldingTask holding) {
        this(
                partition,
                owner,
                ready,
                running,
                retrying,
                oldestReadyAge,
                committed,
                end,
                arrived,
                paused,
                parkedKeys,
                holding,
                Map.of());
    }

    long runningOnOwner() {
        return running - finishing.values().stream().mapToLong(Long::longValue).sum();
    }

    public long backlog() {
        return ready + running + retrying;
    }
}
