package dev.sluice.consumer.internal.engine;

import dev.sluice.common.DeadReason;
import dev.sluice.common.SluiceException;
import dev.sluice.common.internal.text.Text;
import dev.sluice.common.internal.text.Throwables;
import dev.sluice.consumer.TaskContext;
import dev.sluice.consumer.internal.attempt.Binding;
import dev.sluice.consumer.internal.attempt.Failure;
import dev.sluice.consumer.internal.observe.TaskLog;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.ReceiverContext;
import java.util.List;
import java.util.Objects;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/**
 * Surrounds attempts with observations and logging context. A worker that wants neither has no observer. A failure in
 * the application's observation handlers is logged, and changes nothing for the task. Thread-safe.
 */
public final class Observer {
    private static final String ID = "sluice.id";
    private static final String QUEUE = "sluice.queue";
    private static final String TYPE = "sluice.type";
    private static final String ATTEMPT = "sluice.attempt";
    private static final List<String> MDC_KEYS = List.of(ID, QUEUE, TYPE, ATTEMPT);

    private final @Nullable ObservationRegistry registry;
    private final boolean mdc;
    private final TaskLog log = new TaskLog();

    private Observer(@Nullable ObservationRegistry registry, boolean mdc) {
        this.registry = registry;
        this.mdc = mdc;
    }

    public static @Nullable Observer of(@Nullable ObservationRegistry registry, boolean mdc) {
        return registry == null && !mdc ? null : new Observer(registry, mdc);
    }

    /** Does the work on an attempt or batch, and returns what it does. See {@link Runner#DETACHED}. */
    long around(Attempt first, ToLongFunction<Attempt> work) {
        Observation.Scope scope = registry == null ? null : open(first, registry);
        if (mdc) {
            fillMdc(first);
        }
        long ended = work.applyAsLong(first);
        if (mdc) {
            MDC_KEYS.forEach(MDC::remove);
        }
        if (scope != null) {
            guarded(scope::close);
            if (first.nextInBatch != null) {
                guarded(scope.getCurrentObservation()::stop);
            }
        }
        if (ended != Runner.DETACHED) {
            for (Attempt attempt = first; attempt != null; attempt = attempt.nextInBatch) {
                stop(attempt);
            }
        }
        return ended;
    }

    /** Call once the attempt has been judged. */
    void stop(Attempt attempt) {
        Observation observation = attempt.observation;
        if (observation == null) {
            return;
        }
        guarded(() -> {
            observation.lowCardinalityKeyValue("outcome", Objects.requireNonNullElse(attempt.ending, "succeeded"));
            Failure failure = attempt.failure;
            if (failure != null) {
                observation.highCardinalityKeyValue(
                        "sluice.reason", failure.reason().label());
                observation.error(errorOf(failure));
            }
            observation.stop();
        });
    }

    /** The tasks of a batch are in different traces, so the handler's own spans go under one for the batch. */
    private Observation.@Nullable Scope open(Attempt first, ObservationRegistry registry) {
        try {
            Observation only = start(first, registry);
            if (first.nextInBatch == null) {
                return only.openScope();
            }
            String batch = shown(first.id());
            only.highCardinalityKeyValue("sluice.batch", batch);
            for (Attempt attempt = first.nextInBatch; attempt != null; attempt = attempt.nextInBatch) {
                start(attempt, registry).highCardinalityKeyValue("sluice.batch", batch);
            }
            return Observation.createNotStarted("sluice.batch", registry)
                    .contextualName("batch " + first.queue())
                    .lowCardinalityKeyValue("queue", first.queue())
                    .lowCardinalityKeyValue("type", handlerOf(first))
                    .highCardinalityKeyValue("sluice.batch", batch)
                    .start()
                    .openScope();
        } catch (RuntimeException e) {
            warn(e);
            return null;
        }
    }

    private static Observation start(Attempt attempt, ObservationRegistry registry) {
        ReceiverContext<TaskContext> context = new ReceiverContext<>(TaskContext::header);
        context.setCarrier(attempt);
        Observation observation = Observation.createNotStarted("sluice.process", () -> context, registry)
                .contextualName("process " + attempt.queue())
                .lowCardinalityKeyValue("queue", attempt.queue())
                .lowCardinalityKeyValue("type", handlerOf(attempt))
                .highCardinalityKeyValue(ID, shown(attempt.id()))
                .highCardinalityKeyValue(ATTEMPT, Integer.toString(attempt.attempt()))
                .highCardinalityKeyValue(
                        "sluice.redrives",
                        Integer.toString(attempt.delivery.envelope().redrives()))
                .start();
        attempt.observation = observation;
        return observation;
    }

    private static void fillMdc(Attempt first) {
        MDC.put(QUEUE, first.queue());
        if (first.delivery.type != null) {
            MDC.put(TYPE, shown(first.delivery.type));
        }
        if (first.nextInBatch == null) {
            MDC.put(ID, shown(first.id()));
            MDC.put(ATTEMPT, Integer.toString(first.attempt()));
        }
    }

    /** The handler's type, never a record's, so publishers cannot add series to the timers. */
    private static String handlerOf(Attempt attempt) {
        Binding<?> binding = attempt.delivery.route.binding();
        return Objects.requireNonNullElse(
                binding == null ? null : binding.type().name(), "*");
    }

    /** A decoder's message quotes the payload, which stays out of traces. */
    private static Throwable errorOf(Failure failure) {
        if (failure.reason() == DeadReason.INVALID) {
            return new SluiceException("the task is invalid; its dead letter says why");
        }
        return failure.cause() != null && failure.reason() == DeadReason.FAILED
                ? failure.cause()
                : new SluiceException(failure.error());
    }

    private static String shown(String text) {
        return Text.line(text, 256);
    }

    private void guarded(Runnable step) {
        try {
            step.run();
        } catch (Throwable e) {
            warn(e);
        }
    }

    private void warn(Throwable e) {
        log.warn(() -> "an observation handler failed: " + shown(Throwables.text(e)));
    }
}
