package dev.sluice.consumer.internal.schedule;

/**
 * What one queue may keep in memory. A read that starts below a limit can end above it.
 *
 * @param parkedSpans about how many keys may be parked; at this many, reading stops until some have moved
 */
public record Limits(int tasks, long bytes, int parkedSpans) {}
