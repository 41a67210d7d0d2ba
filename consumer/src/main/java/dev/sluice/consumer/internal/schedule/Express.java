package dev.sluice.consumer.internal.schedule;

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

    /** A lane that is running at two ticks this far apart must have finished so many tasks a millisecond between. */
    private static final long WINDOW_MILLIS = 4;

    private static final int LEAST_PER_MILLI = 20;
    private static final long LONGEST_BAN_MILLIS = 5_000;
    private static final long NOT_RUNNING = -1;

    private final Partition partition;
    private @Nullable Lane lane;
    private long runningSince = NOT_RUNNING;
    private long finishedSince;

    /** A worker's tasks can be quick on the whole, and this partition's not. Each slow window doubles the ban. */
    private long banMillis;

    private long bannedUntil;

    Express(Partition partition) {
        this.partition = partition;
    }

    /** The lane for a job whose key has none, or null if it needs its own. */
    @Nullable
    Lane laneFor(Job job, long now) {
        if (!partition.queue.quick
                || now < bannedUntil
                || job.log != Log.QUEUE
                || !partition.isCarefree()
                || !job.isPlain()) {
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

    /** A job has joined the partition's buffer, or with a negative sign left it. */
    void count(Job job, int sign) {
        if (is(job.lane())) {
            partition.queue.expressJobs += sign;
            finishedSince += sign < 0 ? 1 : 0;
        }
    }

    void tick(long now) {
        if (!partition.queue.quick) {
            disband(now);
        }
        if (lane == null || lane.state != Lane.State.RUNNING) {
            runningSince = NOT_RUNNING;
        } else if (runningSince == NOT_RUNNING) {
            watchFrom(now);
        } else if (now - runningSince >= WINDOW_MILLIS) {
            boolean slow = finishedSince < (now - runningSince) * LEAST_PER_MILLI;
            banMillis = slow ? Math.min(2 * banMillis + 1, LONGEST_BAN_MILLIS) : 0;
            watchFrom(now);
            if (slow) {
                bannedUntil = now + banMillis;
                disband(now);
            }
        }
    }

    private void watchFrom(long now) {
        runningSince = now;
        finishedSince = 0;
    }

    void disband(long now) {
        Lane old = lane;
        if (old == null) {
            return;
        }
        lane = null;
        runningSince = NOT_RUNNING;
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
