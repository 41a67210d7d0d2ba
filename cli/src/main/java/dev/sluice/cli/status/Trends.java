package dev.sluice.cli.status;

import dev.sluice.admin.FleetStatus;
import dev.sluice.admin.Throughput;
import dev.sluice.common.Fleet;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Remembers recent statuses. Workers commit about once a second, so a rate over a shorter time would only flicker. */
final class Trends {
    private static final Duration WINDOW = Duration.ofSeconds(10);

    private final Map<Fleet, List<FleetStatus>> recent = new HashMap<>();

    void record(List<FleetStatus> statuses) {
        for (FleetStatus status : statuses) {
            List<FleetStatus> samples = recent.computeIfAbsent(status.fleet(), fleet -> new ArrayList<>());
            samples.add(status);
            while (samples.size() > 2
                    && samples.get(1).at().isBefore(status.at().minus(WINDOW))) {
                samples.remove(0);
            }
        }
    }

    /** Empty until the fleet has been seen twice. */
    Optional<Throughput> of(FleetStatus latest) {
        List<FleetStatus> samples = recent.getOrDefault(latest.fleet(), List.of());
        return samples.size() < 2 ? Optional.empty() : Optional.of(latest.since(samples.get(0)));
    }
}
