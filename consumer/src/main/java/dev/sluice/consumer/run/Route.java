package dev.sluice.consumer.run;

import dev.sluice.consumer.observe.TaskMeters;
import org.jspecify.annotations.Nullable;

/** Everything about one handler on this worker. With no binding, it takes the tasks that have no handler. */
public record Route(
        @Nullable Binding<?> binding,
        Policy policy,
        TaskMeters meters,
        Destinations destinations,
        Orders orders,
        TypeGates gates,
        Clock clock,
        @Nullable Observer observer) {}
