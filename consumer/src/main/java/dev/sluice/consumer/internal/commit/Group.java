package dev.sluice.consumer.internal.commit;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** A worker's place in one queue's consumer group. Used by the member's thread. */
public interface Group {
    /** Sends a commit. The answer, null for success, comes later on the same thread. */
    void commit(Map<TopicPartition, OffsetAndMetadata> offsets, Consumer<@Nullable Exception> answer);

    /** Returns the error, or null for success. */
    @Nullable
    Exception commitAndWait(Map<TopicPartition, OffsetAndMetadata> offsets, Duration timeout);

    /** Whether the coordinator lists this worker as a member. */
    CompletableFuture<Boolean> isListed();
}
