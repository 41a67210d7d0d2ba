package dev.sluice.consumer.internal.fetch;

/** A queue's claim on the pool, and its fleet's rate limit, which is infinite if there is none. */
public record Flow(int priority, int weight, double rate) {}
