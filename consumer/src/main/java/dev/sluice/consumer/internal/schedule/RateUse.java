package dev.sluice.consumer.internal.schedule;

/**
 * What a queue has made of its rate limit since it was last asked, and how much it has waiting.
 *
 * @param heldBack whether the limit kept a task from starting
 */
public record RateUse(long started, boolean heldBack, int bufferedTasks, int readyKeys) {}
