package dev.sluice.admin;

import dev.sluice.common.PauseReason;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One partition of a queue, together with the retries and redrives that came back to it.
 *
 * @param owner a {@link WorkerStatus#name}; with no owner, what was running counts as ready
 * @param committed the offset of the queue's lowest unfinished task
 * @param end the offset that the next published task will get
 * @param arrived every task so far, including each return of a retry or redrive
 * @param paused why its owner is not reading it, or not starting its tasks
 * @param parkedKeys keys whose tasks were left in Kafka, so that they do not crowd the buffer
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
        @Nullable HoldingTask holding) {

    public long backlog() {
        return ready + running + retrying;
    }
}
