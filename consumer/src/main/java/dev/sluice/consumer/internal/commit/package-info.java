/**
 * Owning a queue's partitions: restoring them, committing their checkpoints, and giving them up. Start at
 * {@code PartitionOwner}. It reaches Kafka only through {@code Group} and {@code Storage}, and has no thread of its own,
 * so that a simulation can run it.
 */
package dev.sluice.consumer.internal.commit;
