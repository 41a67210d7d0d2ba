package dev.sluice.acceptance.history;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One worker process's faults and commits, which together say which of its attempts the fleet may not know of. */
final class WorkerTrace {
    static final long NEVER = Long.MAX_VALUE;

    /** Covers attempts that started by {@code until} and were neither committed nor over before {@code from}. */
    private record Fault(long from, long until, Map<Integer, Long> committed) {}

    final String name;
    private final List<Fault> faults = new ArrayList<>();
    private final Map<Integer, Long> committed = new HashMap<>();

    boolean gone;
    int running;
    long frozenAt;
    /** Until when a start may be one that was decided before its last freeze. */
    long lateUntil = Long.MIN_VALUE;

    private int freezes;

    WorkerTrace(String name) {
        this.name = name;
    }

    void committed(int partition, long asOf) {
        committed.merge(partition, asOf, Math::max);
    }

    /** Faults can nest, as when a stopped process also loses its broker. */
    void faultBegan(long from) {
        if (freezes++ == 0) {
            faults.add(new Fault(from, NEVER, Map.copyOf(committed)));
        }
    }

    void faultEnded(long until) {
        if (freezes > 0 && --freezes == 0) {
            Fault open = faults.remove(faults.size() - 1);
            faults.add(new Fault(open.from(), until, open.committed()));
        }
    }

    boolean isFaulty() {
        return freezes > 0 && !gone;
    }

    boolean isFaultySince(long time) {
        return !faults.isEmpty() && faults.get(faults.size() - 1).until() >= time;
    }

    boolean mayHaveForgotten(int partition, long startedAt, long endedAt) {
        for (Fault fault : faults) {
            if (startedAt <= fault.until()
                    && endedAt >= fault.from()
                    && endedAt >= fault.committed().getOrDefault(partition, Long.MIN_VALUE)) {
                return true;
            }
        }
        return false;
    }
}
