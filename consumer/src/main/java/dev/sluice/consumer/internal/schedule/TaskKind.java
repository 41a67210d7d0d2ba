package dev.sluice.consumer.internal.schedule;

import dev.sluice.common.internal.checkpoint.Checkpoint.OrderedTypes;
import org.jspecify.annotations.Nullable;

/**
 * What scheduling needs to know of a task's type.
 *
 * @param type the name by which it is paused
 * @param typeHash of the type that the record itself names, or {@link OrderedTypes#NO_TYPE}
 * @param limits null if the pool is its only limit
 */
public record TaskKind(
        @Nullable String type,
        long typeHash,
        boolean ordered,
        @Nullable TypeLimits limits) {
    /** Kinds with the same {@code gate} share their limits. A batch size of 1 means no batches. */
    public record TypeLimits(String gate, int concurrency, int batchSize, long lingerMillis) {}
}
