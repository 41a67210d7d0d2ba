/**
 * Decides what runs when, and what a commit may say. Plain deterministic code: no Kafka, threads, I/O or clock. One
 * caller at a time; {@code now} is in milliseconds on a clock that never jumps.
 *
 * <p>A {@link dev.sluice.consumer.core.Scheduler} has queues, a queue has partitions, a partition has lanes, and a lane
 * has one key's jobs. The lanes are the only record of what is unfinished.
 */
package dev.sluice.consumer.core;
