/** What stands in for Kafka and for time under {@link dev.sluice.testkit.InMemoryQueue}. */
package dev.sluice.testkit.internal.memory;
