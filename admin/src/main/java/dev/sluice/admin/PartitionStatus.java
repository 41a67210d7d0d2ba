package dev.sluice.admin;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One partition of a queue, together with the retries and redrives that came back to it.
 *
 * @param owner the worker's client id and address; with no owner, what was running counts as ready
 * @param committed the offset of the queue's lowest unfinished task
 * @param end the offset that the next published task will get
 * @param arrived every task so far, including each return of a retry or redrive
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
        long arrived) {

    public long backlog() {
        return ready + running + retrying;
    }
}
