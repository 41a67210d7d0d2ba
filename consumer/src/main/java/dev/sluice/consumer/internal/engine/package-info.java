/**
 * The lock around the core, the threads that run handlers, and {@code QueueDoor}: the only way by which code that talks
 * to Kafka reaches the core.
 */
package dev.sluice.consumer.internal.engine;
