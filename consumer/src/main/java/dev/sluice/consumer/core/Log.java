package dev.sluice.consumer.core;

/** The two topics that feed a partition's lanes. */
public enum Log {
    QUEUE,
    READY
}
