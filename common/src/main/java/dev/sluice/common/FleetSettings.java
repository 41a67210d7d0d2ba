package dev.sluice.common;

import dev.sluice.common.internal.check.Checks;
import org.jspecify.annotations.Nullable;

/**
 * Settings that were given to a running fleet. Each takes the place of what the fleet's workers were started with, and
 * null leaves that in force.
 *
 * @param concurrency how many of the queue's tasks each worker runs at once, from 1 to 100,000
 * @param rate how many attempts a second the whole fleet may start, from 0.001 to 1,000,000
 */
public record FleetSettings(
        @Nullable Integer concurrency, @Nullable Double rate) {
    public static final FleetSettings NONE = new FleetSettings(null, null);

    /** @throws IllegalArgumentException for a value that is out of range */
    public FleetSettings {
        if (concurrency != null) {
            Checks.concurrency(concurrency);
        }
        if (rate != null) {
            Checks.rate(rate);
        }
    }

    public FleetSettings withConcurrency(int tasks) {
        return new FleetSettings(tasks, rate);
    }

    public FleetSettings withRate(double perSecond) {
        return new FleetSettings(concurrency, perSecond);
    }
}
