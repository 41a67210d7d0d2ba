package dev.sluice.producer;

/** Kafka has the task, at this place: for a delayed task, in the queue's delay topic. */
public record Receipt(String id, String queue, int partition, long offset) {}
