package dev.sluice.consumer.internal.attempt;

import dev.sluice.common.DeadReason;

/** Hears what becomes of each attempt, and has no say in it. Called from many threads at once. */
@FunctionalInterface
public interface DecisionListener {
    void decided(Attempt attempt, Decision decision);

    /** False if it has no use for successes, which saves a call for nearly every task. */
    default boolean hearsSuccesses() {
        return true;
    }

    /** The broker has the task's dead letter. */
    default void deadLettered(DeadReason reason) {}
}
