package dev.sluice.consumer.internal.engine;

import dev.sluice.consumer.internal.attempt.TypeHandler;
import dev.sluice.consumer.internal.schedule.Flow;
import dev.sluice.consumer.internal.schedule.Limits;
import java.util.List;

/**
 * What the engine needs to serve one queue.
 *
 * @param unhandled takes the tasks that have no handler
 */
public record QueueHandlers(List<TypeHandler> handlers, TypeHandler unhandled, Limits limits, Flow flow) {}
