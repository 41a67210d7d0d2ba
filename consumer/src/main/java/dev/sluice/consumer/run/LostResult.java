package dev.sluice.consumer.run;

/** Stands in for a result that a handler could not take whole, so that the task's status says why it has none. */
public record LostResult(String why) {}
