package dev.sluice.consumer.internal.engine;

import dev.sluice.consumer.internal.attempt.Binding;
import dev.sluice.consumer.internal.control.Controls;
import dev.sluice.consumer.internal.observe.TaskMeters;
import dev.sluice.consumer.internal.threads.Clock;
import org.jspecify.annotations.Nullable;

/** Everything about one handler on this worker. With no binding, it takes the tasks that have no handler. */
public record Route(
        @Nullable Binding<?> binding,
        Policy policy,
        TaskMeters meters,
        Destinations destinations,
        Controls orders,
        TypeGates gates,
        Clock clock,
        @Nullable Observer observer) {}
