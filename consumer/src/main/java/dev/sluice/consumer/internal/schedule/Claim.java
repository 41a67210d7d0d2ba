package dev.sluice.consumer.internal.schedule;

/** Names one assignment of one partition of a queue. If the worker is given the partition again, that is a new claim. */
public record Claim(int partition, long serial) {}
