package dev.sluice.consumer.internal.schedule;

import dev.sluice.common.internal.checkpoint.Checkpoint.OrderedTypes;

/** @param ordering a fingerprint of {@code orderedTypes}, as checkpoints store it */
public record QueueSettings(Limits limits, Flow flow, OrderedTypes orderedTypes, int ordering) {}
