package dev.sluice.admin;

import dev.sluice.common.Fleet;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * One worker, with all the fleets that it works for.
 *
 * @param name the {@link WorkerStatus#name} that it has in each
 */
public record WorkerSummary(String name, Map<Fleet, WorkerStatus> fleets) {
    public WorkerSummary {
        fleets = Collections.unmodifiableMap(new LinkedHashMap<>(fleets));
    }

    /** The workers of these fleets, by name. */
    public static List<WorkerSummary> of(List<FleetStatus> statuses) {
        Map<String, Map<Fleet, WorkerStatus>> byName = new TreeMap<>();
        for (FleetStatus status : statuses) {
            for (WorkerStatus member : status.allWorkers()) {
                byName.computeIfAbsent(member.name(), name -> new LinkedHashMap<>())
                        .put(status.fleet(), member);
            }
        }
        return byName.entrySet().stream()
                .map(worker -> new WorkerSummary(worker.getKey(), worker.getValue()))
                .toList();
    }

    /** The size of the one pool that its queues share, or 0 until it has committed. */
    public int concurrency() {
        return fleets.values().stream()
                .mapToInt(WorkerStatus::concurrency)
                .max()
                .orElse(0);
    }

    public long running() {
        return fleets.values().stream().mapToLong(WorkerStatus::running).sum();
    }

    /** Of its running tasks, those from partitions that it has given up. */
    public long finishing() {
        return fleets.values().stream().mapToLong(WorkerStatus::finishing).sum();
    }

    /** Of its partitions: ready, running and retrying. */
    public long backlog() {
        return fleets.values().stream().mapToLong(WorkerStatus::backlog).sum();
    }
}
