package dev.sluice.admin;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How a fleet's backlog is moving.
 *
 * @param inPerSecond tasks that joined the backlog: published, due or redriven
 * @param outPerSecond tasks that left it: succeeded, dead or delayed
 * @param timeToDrain at these rates; null if the backlog is not shrinking
 */
public record Throughput(
        double inPerSecond, double outPerSecond, @Nullable Duration timeToDrain) {}
