/** Connects one queue's part of the core to Kafka: reading, committing, restoring and forwarding. */
package dev.sluice.consumer.internal.fetch;
