package dev.sluice.consumer.internal.attempt;

import dev.sluice.common.DeadReason;

/** Hears what becomes of each attempt, and has no say in it. Called from many threads at once. */
@FunctionalInterface
public interface DecisionListener {
    void decided(Attempt attempt, Decision decision);

    /** The broker has the task's dead letter. */
    default void deadLettered(DeadReason reason) {}
}
