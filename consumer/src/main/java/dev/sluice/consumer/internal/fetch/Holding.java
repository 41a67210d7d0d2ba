package dev.sluice.consumer.internal.fetch;

import dev.sluice.consumer.internal.schedule.Partition;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** A partition that this worker owns, and the state of its commits. Only the queue's reader thread changes it. */
final class Holding {
    /**
     * Offsets to commit, and the version of the partition that they describe.
     *
     * @param note the metadata among them
     * @param isBlank whether the queue's partition has never had a record
     */
    record Draft(
            Holding holding,
            long version,
            Map<TopicPartition, OffsetAndMetadata> offsets,
            String note,
            boolean isBlank) {}

    final Partition partition;
    /** The topics that its offsets refer to, as of when it was restored. */
    final TopicWatch.Identity topics;

    /** The next commit, which may still be waiting for its checkpoint to reach the state topic. */
    @Nullable
    CompletableFuture<Draft> next;

    /** The last commit that was sent. Sent again, it renews the lease and keeps the offsets from expiring. */
    @Nullable
    Draft last;

    /** The note that the state topic is known to have; set from any thread. */
    volatile String bookmarked = "";

    /** Set from any thread, when a log turns out to be shorter than what was read from it. */
    volatile boolean doubted;

    Holding(Partition partition, TopicWatch.Identity topics) {
        this.partition = partition;
        this.topics = topics;
    }
}
