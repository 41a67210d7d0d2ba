/**
 * Reads tasks from Kafka into the core. Each queue has a {@code QueueReader}, which is the member of its group. One
 * {@code ReadyReader} and one {@code CatchUpReader} serve all of a worker's queues.
 */
package dev.sluice.consumer.internal.fetch;
