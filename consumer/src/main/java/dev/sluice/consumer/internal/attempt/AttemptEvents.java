package dev.sluice.consumer.internal.attempt;

import dev.sluice.consumer.AttemptEnd;

/** Passes a decision on to what listens to that one attempt: its status reports, and interceptors that asked. */
public final class AttemptEvents implements DecisionListener {
    private final TaskLog log;

    public AttemptEvents(TaskLog log) {
        this.log = log;
    }

    @Override
    public void decided(Attempt attempt, Decision decision) {
        if (attempt.tracker != null) {
            attempt.tracker.decided(decision);
        }
        if (!attempt.endListeners.isEmpty()) {
            Failure failure = decision.failure();
            AttemptEnd end = failure == null
                    ? new AttemptEnd(attempt, decision.outcome(), null, null, null)
                    : new AttemptEnd(attempt, decision.outcome(), failure.reason(), failure.error(), failure.cause());
            attempt.endListeners.forEach(
                    listener -> log.guard("an interceptor's listener", () -> listener.accept(end)));
        }
    }
}
