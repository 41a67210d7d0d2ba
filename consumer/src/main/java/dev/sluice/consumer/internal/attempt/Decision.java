package dev.sluice.consumer.internal.attempt;

import dev.sluice.consumer.AttemptEnd.Outcome;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What becomes of a task after an attempt. */
public sealed interface Decision {

    Outcome outcome();

    /** Null unless the attempt failed. */
    default @Nullable Failure failure() {
        return null;
    }

    /** It needs no other attempt. */
    enum Finished implements Decision {
        SUCCEEDED,
        CANCELLED;

        @Override
        public Outcome outcome() {
            return this == SUCCEEDED ? Outcome.SUCCEEDED : Outcome.CANCELLED;
        }
    }

    /**
     * It runs again after a wait. With no failure, the handler has postponed it.
     *
     * @param inPlace whether it waits in its lane, and not in the delay topic
     */
    record Again(@Nullable Failure failure, Duration after, boolean spendsAttempt, boolean inPlace)
            implements Decision {
        @Override
        public Outcome outcome() {
            return failure == null ? Outcome.POSTPONED : Outcome.RETRIED;
        }
    }

    /** @param attempts how many it has had */
    record Dead(Failure failure, int attempts) implements Decision {
        @Override
        public Outcome outcome() {
            return Outcome.DEAD;
        }
    }

    /** The attempt counts for nothing. */
    sealed interface CalledOff extends Decision {
        @Override
        default Outcome outcome() {
            return Outcome.INTERRUPTED;
        }
    }

    /** It starts again when it can, here or on another worker. */
    record PutBack() implements CalledOff {}

    /** It runs again as a suspect. */
    record Suspect() implements CalledOff {}

    /** It is left for another worker, and this one stops. */
    record StopWorker(String why) implements CalledOff {}
}
