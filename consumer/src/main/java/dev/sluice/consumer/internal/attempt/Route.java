package dev.sluice.consumer.internal.attempt;

import dev.sluice.consumer.internal.schedule.TaskKind;
import org.jspecify.annotations.Nullable;

/** What the records of one type have in common on this worker. */
public record Route(
        TypeHandler handler, TaskKind kind, @Nullable Breaker breaker) {}
