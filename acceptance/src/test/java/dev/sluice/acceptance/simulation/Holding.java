package dev.sluice.acceptance.simulation;

import dev.sluice.consumer.internal.schedule.Log;
import dev.sluice.consumer.internal.schedule.Partition;
import java.util.EnumMap;
import java.util.Map;

/** One assignment of a partition, and where its readers are in each {@link Log}. */
final class Holding {
    final Shard shard;
    final Partition partition;
    final Map<Log, Long> positions = new EnumMap<>(Log.class);
    final Map<Log, Long> sweeps = new EnumMap<>(Log.class);

    final long takenAt;

    int starts;
    Commits.Draft last;
    /** When its running tasks are cancelled, once it is being given up. */
    long cancelAt = Long.MAX_VALUE;

    Holding(Shard shard, Partition partition, long takenAt) {
        this.shard = shard;
        this.partition = partition;
        this.takenAt = takenAt;
        for (Log log : Log.values()) {
            positions.put(log, partition.position(log));
            sweeps.put(log, -1L);
        }
    }

    boolean isLeaving() {
        return cancelAt != Long.MAX_VALUE;
    }
}
