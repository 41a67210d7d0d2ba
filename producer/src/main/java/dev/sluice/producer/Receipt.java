package dev.sluice.producer;

/** Kafka has the task, at this place. */
public record Receipt(String id, String queue, int partition, long offset) {}
