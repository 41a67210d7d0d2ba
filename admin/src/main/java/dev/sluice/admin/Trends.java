package dev.sluice.admin;

import dev.sluice.common.Fleet;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Turns repeated statuses into throughput over the last ten seconds. Workers commit about once a second, so a rate over
 * a shorter time would only flicker. Thread-safe.
 */
public final class Trends {
    private static final Duration WINDOW = Duration.ofSeconds(10);

    private final Map<Fleet, List<FleetStatus>> recent = new HashMap<>();

    /** Takes one round of statuses, and forgets the fleets that are not in it. */
    public synchronized void record(List<FleetStatus> statuses) {
        Map<Fleet, List<FleetStatus>> before = new HashMap<>(recent);
        recent.clear();
        for (FleetStatus status : statuses) {
            List<FleetStatus> samples = before.getOrDefault(status.fleet(), new ArrayList<>());
            samples.add(status);
            while (samples.size() > 2
                    && samples.get(1).at().isBefore(status.at().minus(WINDOW))) {
                samples.remove(0);
            }
            recent.put(status.fleet(), samples);
        }
    }

    /** Empty until the fleet has been recorded twice. */
    public synchronized Optional<Throughput> of(FleetStatus latest) {
        List<FleetStatus> samples = recent.getOrDefault(latest.fleet(), List.of());
        return samples.size() < 2 ? Optional.empty() : Optional.of(latest.since(samples.get(0)));
    }
}
