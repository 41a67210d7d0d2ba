package dev.sluice.consumer.core;

import org.jspecify.annotations.Nullable;

/**
 * One partition's express lane. While tasks take microseconds, a lane for each key costs more than it gains, so keys
 * that have no lane share this one and run in the log's order.
 *
 * <p>A key is here or in a lane of its own, never both. The express lane only ever runs tasks and finishes them: before
 * anything else happens to one of them, and before any new lane is made, it is disbanded into the keys' own lanes.
 */
final class Express {
    /** Keys' lanes are odd, and unordered tasks' are not negative. */
    private static final long ID = -2;

    /** How long one task may keep the other keys waiting, from the first tick that sees it running. */
    private static final long PATIENCE_MILLIS = 4;

    private final Partition partition;
    private @Nullable Lane lane;
    private @Nullable Job seenRunning;
    private long seenAt;

    Express(Partition partition) {
        this.partition = partition;
    }

    /** The lane for a job whose key has none, or null if it needs its own. */
    @Nullable
    Lane laneFor(Job job) {
        if (!partition.queue.quick || job.log != Log.QUEUE || !partition.isCarefree() || !job.isPlain()) {
            return null;
        }
        if (lane == null) {
            lane = new Lane(ID, partition);
        }
        return lane;
    }

    /** Null unless it holds tasks. */
    @Nullable
    Lane lane() {
        return lane == null || lane.head == null ? null : lane;
    }

    boolean is(Lane other) {
        return other == lane;
    }

    int size() {
        return lane == null ? 0 : lane.size;
    }

    void tick(long now) {
        Job running = lane != null && lane.state == Lane.State.RUNNING ? lane.head : null;
        if (running != seenRunning) {
            seenRunning = running;
            seenAt = now;
        }
        if (!partition.queue.quick || (running != null && now - seenAt >= PATIENCE_MILLIS)) {
            disband(now);
        }
    }

    void disband(long now) {
        Lane old = lane;
        if (old == null) {
            return;
        }
        lane = null;
        partition.queue.expressJobs -= old.size;
        if (old.state == Lane.State.READY) {
            partition.ready.remove(old);
            partition.queue.readyLanes--;
        }
        for (boolean running = old.state == Lane.State.RUNNING; old.head != null; running = false) {
            Job job = old.removeFirst();
            Lane own = partition.laneFor(job.laneId(), now);
            own.append(job);
            if (running) {
                own.state = Lane.State.RUNNING;
            } else if (own.state == Lane.State.EMPTY) {
                partition.place(own, now);
            }
        }
    }
}
