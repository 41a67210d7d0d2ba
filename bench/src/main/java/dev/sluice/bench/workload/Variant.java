package dev.sluice.bench.workload;

import java.util.Locale;

/**
 * One way in which a workload's input or handler departs from the usual. A sweep goes in this order: the slow ones
 * first, which gives the compiler time, and those with one input together, so that it is written once.
 */
public enum Variant {
    DELAYED,
    TRACKED,
    MANY_QUEUES,
    MANY_PARTITIONS,
    ONE_PARTITION,
    /** With the headers that Sluice's publisher adds. */
    HEADERS,
    /** 100 bytes. */
    SMALL,
    /** 500 KB. */
    LARGE,
    ONE_KEY,
    NO_KEYS,
    ZSTD,
    LZ4,
    PLAIN,
    BATCHED,
    ASYNC,
    /** Every task fails once. */
    RETRIED;

    public int partitions() {
        return switch (this) {
            case ONE_PARTITION -> 1;
            case MANY_PARTITIONS -> 200;
            default -> Workload.PARTITIONS;
        };
    }

    public int queues() {
        return this == MANY_QUEUES ? 20 : 1;
    }

    int payloadBytes() {
        return switch (this) {
            case SMALL -> 100;
            case LARGE -> 500_000;
            default -> 200;
        };
    }

    public boolean compressed() {
        return this == ZSTD || this == LZ4;
    }

    /** The producer's {@code compression.type}. */
    public String compression() {
        return compressed() ? toString() : "none";
    }

    /** Delayed tasks join their key's order as they fall due, which is not the order of publishing. */
    public boolean ordered() {
        return this != NO_KEYS && this != DELAYED;
    }

    /** Whether the worker joins each queue's own fleet, so that a topic serves one run only. */
    public boolean usesOwnFleet() {
        return this == DELAYED || this == TRACKED || this == MANY_QUEUES;
    }

    /** Whether a topic is filled by Sluice's publisher. */
    public boolean published() {
        return this == HEADERS || this == DELAYED || this == TRACKED;
    }

    /** The nearest that Kafka's own clients can do. */
    public Variant withoutFeatures() {
        return switch (this) {
            case RETRIED, BATCHED, ASYNC -> PLAIN;
            case DELAYED, TRACKED -> HEADERS;
            default -> this;
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
