package dev.sluice.consumer.internal.schedule;

import dev.sluice.common.internal.checkpoint.Checkpoint;
import dev.sluice.common.internal.checkpoint.Checkpoint.Held;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One partition's tasks that run on a worker other than its owner. When the partition is given up, those in progress are
 * <em>carried</em>: they end here, and their outcomes are reported. The next owner <em>awaits</em> those reports, and only
 * these tasks' keys wait.
 */
final class Handover {
    private final Partition partition;
    /** The lanes whose carried task is unfinished. Those that are still at work name the handover. */
    private final Set<Lane> carried = new LinkedHashSet<>();

    private final List<Lane> awaited = new ArrayList<>();

    Handover(Partition partition) {
        this.partition = partition;
    }

    /** For a partition that starts nothing more. */
    void begin(long id) {
        for (Lane lane : partition.lanes.all()) {
            if (lane.is(Lane.State.RUNNING) || lane.is(Lane.State.FORWARDING)) {
                lane.handover = id;
                carried.add(lane);
            }
        }
    }

    /** Call when a lane's attempt is over for good or for now, and nothing is being written for it. */
    void ended(Lane lane, boolean finished) {
        if (lane.handover != 0) {
            lane.handover = 0;
            if (finished) {
                carried.remove(lane);
            }
            partition.changedUrgently();
        }
    }

    Collection<Lane> carried() {
        return carried;
    }

    void await(Lane lane) {
        lane.block();
        awaited.add(lane);
    }

    /** Applies a report. A task that it does not list is finished. With no report, the tasks run again. */
    void settle(long id, @Nullable Checkpoint report, long now, long wallOffset) {
        Map<Long, Held> unfinished = new HashMap<>();
        if (report != null) {
            report.held().forEach(held -> unfinished.put(held.lane(), held));
        }
        for (Lane lane : awaited) {
            if (lane.handover == id) {
                Held held = unfinished.get(lane.id);
                if (held != null) {
                    Ledger.readFirst(lane, held, false, wallOffset);
                } else if (report != null) {
                    partition.parking.dropFirst(lane);
                } else {
                    lane.handover = 0;
                }
                partition.version++;
                partition.unblock(lane, now);
            }
        }
        awaited.removeIf(lane -> lane.handover == 0);
    }
}
