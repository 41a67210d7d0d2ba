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
    /** Stands in for a worker's name until the coordinator has told it. */
    String UNNAMED = "a former owner";

    /** @param ownName as {@code sluice status} shows it, or null if this worker is not listed */
    record Roster(int members, @Nullable String ownName) {}

    /** Sends a commit. The answer, null for success, comes later on the same thread. */
    void commit(Map<TopicPartition, OffsetAndMetadata> offsets, Consumer<@Nullable Exception> answer);

    /** Returns the error, or null for success. */
    @Nullable
    Exception commitAndWait(Map<TopicPartition, OffsetAndMetadata> offsets, Duration timeout);

    /** Whom the coordinator lists as members. */
    CompletableFuture<Roster> roster();

    /** What the group has committed. Any thread may ask. */
    CompletableFuture<Map<TopicPartition, OffsetAndMetadata>> commits();

    /** For a worker that has left. It fails unless the group is empty. Any thread may call it. */
    CompletableFuture<?> commitFromOutside(Map<TopicPartition, OffsetAndMetadata> offsets);

    /** A number that is not 0, and that no other worker will come up with. */
    long newHandoverId();
}
