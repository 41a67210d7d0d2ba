package dev.sluice.consumer.internal.attempt;

import dev.sluice.consumer.Verdict;
import dev.sluice.consumer.internal.schedule.TaskKind;
import dev.sluice.consumer.internal.threads.Clock;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One task type's circuit breaker. It only counts: the type's gate holds the tasks back. Thread-safe. */
public final class Breaker {
    private static final int WINDOW = 20;
    private static final int FEWEST = 10;
    private static final int PROBES = 5;
    private static final Logger LOG = LoggerFactory.getLogger(Breaker.class);

    private final TaskKind.TypeLimits type;
    private final CircuitBreaker breaker;

    Breaker(String name, TaskKind.TypeLimits type, Duration probeEvery, Clock clock, Consumer<Breaker> onChange) {
        this.type = type;
        breaker = CircuitBreaker.of(
                name,
                CircuitBreakerConfig.custom()
                        .slidingWindow(WINDOW, FEWEST, CircuitBreakerConfig.SlidingWindowType.COUNT_BASED)
                        .failureRateThreshold(50)
                        .permittedNumberOfCallsInHalfOpenState(PROBES)
                        .build());
        breaker.getEventPublisher().onStateTransition(event -> {
            if (event.getStateTransition().getFromState() == CircuitBreaker.State.CLOSED) {
                LOG.warn("the circuit breaker of {} is open: its tasks wait, and spend no attempts", name);
            } else if (event.getStateTransition().getToState() == CircuitBreaker.State.CLOSED) {
                LOG.info("the circuit breaker of {} is closed again", name);
            }
            if (event.getStateTransition().getToState() == CircuitBreaker.State.OPEN) {
                clock.after(probeEvery, this::probe);
            }
            onChange.accept(this);
        });
    }

    private void probe() {
        if (breaker.getState() == CircuitBreaker.State.OPEN) {
            breaker.transitionToHalfOpenState();
        }
    }

    boolean isClosed() {
        return breaker.getState() == CircuitBreaker.State.CLOSED;
    }

    public TaskKind.TypeLimits type() {
        return type;
    }

    /** How many tasks may run at once. */
    public int limit() {
        return switch (breaker.getState()) {
            case OPEN -> 0;
            case HALF_OPEN -> Math.min(PROBES, type.concurrency());
            default -> type.concurrency();
        };
    }

    void succeeded() {
        // One success is proof enough, or a few bad tasks among the probes could keep it open.
        if (breaker.getState() == CircuitBreaker.State.HALF_OPEN) {
            breaker.transitionToClosedState();
        } else {
            breaker.onSuccess(0, TimeUnit.NANOSECONDS);
        }
    }

    /** Returns whether the failure is put down to an outage, so that it spends no attempt. */
    boolean excuses(boolean firstAttempt) {
        // A task counts once towards opening it, so that a few bad ones cannot do so by retrying.
        if (firstAttempt || !isClosed()) {
            breaker.onError(0, TimeUnit.NANOSECONDS, Verdict.retry("the task failed"));
        }
        return !isClosed();
    }
}
