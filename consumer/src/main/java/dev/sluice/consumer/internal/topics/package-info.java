/** Keeps an eye on the topics of a worker's queues: which they are, where they end, and that they exist. */
package dev.sluice.consumer.internal.topics;
