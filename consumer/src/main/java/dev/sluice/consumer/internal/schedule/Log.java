package dev.sluice.consumer.internal.schedule;

/** The two topics that feed a partition's lanes. */
public enum Log {
    QUEUE,
    READY
}
