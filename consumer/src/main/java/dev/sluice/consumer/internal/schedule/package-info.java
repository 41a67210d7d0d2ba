/**
 * The core: decides what runs when, and what a commit may say. Plain deterministic code: no Kafka, threads, I/O or
 * clock. One caller at a time; {@code now} is in milliseconds on a clock that never jumps.
 *
 * <p>A {@code Scheduler} has queues, a queue has partitions, a partition has lanes, and a lane has one key's jobs. The
 * lanes are the only record of what is unfinished.
 *
 * <p>{@code Scheduler.take} is a lane's way to a slot: {@code Queues} picks the queue, {@code QueueState} the partition
 * and {@code ReadyLanes} the lane, which must then pass its type's {@code Gate} and the {@code Quarantine}, and may wait
 * in a {@code PendingBatch} for the rest of its batch. {@code Partition.place} is its way back. Three subjects can be
 * read apart: memory ({@code Parking}), commits ({@code Ledger}, {@code Cursor}) and crashes ({@code CrashWatch}).
 */
package dev.sluice.consumer.internal.schedule;
