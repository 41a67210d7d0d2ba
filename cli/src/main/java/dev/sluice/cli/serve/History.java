package dev.sluice.cli.serve;

import dev.sluice.admin.FleetStatus;
import dev.sluice.admin.Throughput;
import dev.sluice.admin.Trends;
import dev.sluice.common.Fleet;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The last quarter of an hour, for the charts. Thread-safe. */
final class History {
    private static final Duration KEPT = Duration.ofMinutes(15);

    /** {@code at} is in epoch milliseconds. */
    record Point(long at, long backlog, long delayed, long dead, double inPerSecond, double outPerSecond) {
        static Point of(Instant at, FleetStatus status, Throughput rates) {
            return new Point(
                    at.toEpochMilli(),
                    status.backlog(),
                    status.delayed(),
                    status.dead(),
                    rates.inPerSecond(),
                    rates.outPerSecond());
        }

        Point plus(Point other) {
            return new Point(
                    at,
                    backlog + other.backlog,
                    delayed + other.delayed,
                    dead + other.dead,
                    inPerSecond + other.inPerSecond,
                    outPerSecond + other.outPerSecond);
        }
    }

    private record Sample(Instant at, Map<Fleet, Point> points) {}

    private final Deque<Sample> samples = new ArrayDeque<>();

    synchronized void record(Instant at, List<FleetStatus> statuses, Trends trends) {
        Map<Fleet, Point> points = new HashMap<>();
        for (FleetStatus status : statuses) {
            trends.of(status).ifPresent(rates -> points.put(status.fleet(), Point.of(at, status, rates)));
        }
        samples.add(new Sample(at, points));
        samples.removeIf(sample -> sample.at().isBefore(at.minus(KEPT)));
    }

    /** Oldest first. With no fleet, the sum of them all. */
    synchronized List<Point> of(@Nullable Fleet fleet) {
        return samples.stream()
                .map(sample -> fleet == null
                        ? sample.points().values().stream().reduce(Point::plus).orElse(null)
                        : sample.points().get(fleet))
                .filter(Objects::nonNull)
                .toList();
    }
}
