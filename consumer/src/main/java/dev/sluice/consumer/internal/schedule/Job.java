package dev.sluice.consumer.internal.schedule;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** A task in memory, as far as scheduling cares. Callers extend it with the record itself. */
public class Job {
    /** The key hash of a task with no key. */
    public static final long NO_KEY = 0;

    final Log log;
    final long offset;
    final long key;
    final boolean ordered;
    final int bytes;
    final long timestamp;

    @Nullable
    Lane lane;

    @Nullable
    Job next;

    @Nullable
    Job nextInBatch;

    /** Whether it holds a slot, as only the first job of a batch does. */
    boolean leads;
    /** Its place among the running jobs, or -1. */
    int slot = -1;
    /** Whether this attempt counts towards its partition's {@link Probation}. */
    boolean watched;

    /** Only a job with a key can be ordered. */
    public Job(Log log, long offset, long key, boolean ordered, int bytes, long timestamp) {
        this.log = log;
        this.offset = offset;
        this.key = key;
        this.ordered = ordered && key != NO_KEY;
        this.bytes = bytes;
        this.timestamp = timestamp;
    }

    /**
     * Names a key's lane. Checkpoints store it, so it never changes: FNV-1a, made odd. Two keys that collide share a
     * lane, which costs concurrency and nothing else.
     */
    public static long hashKey(byte @Nullable [] key) {
        if (key == null) {
            return NO_KEY;
        }
        long hash = 0xcbf29ce484222325L;
        for (byte b : key) {
            hash = (hash ^ (b & 0xff)) * 0x100000001b3L;
        }
        return (hash ^ (hash >>> 32)) | 1;
    }

    public final Log log() {
        return log;
    }

    public final long offset() {
        return offset;
    }

    public final boolean ordered() {
        return ordered;
    }

    public final Partition partition() {
        return lane().partition;
    }

    /** Attempts used where the record lies. Valid from {@link Scheduler#take} until the attempt ends. */
    public final int failures() {
        return lane().failures;
    }

    /** Whether nothing else runs beside it, because it is suspected of killing the process. */
    public final boolean alone() {
        return lane().strikes > 0;
    }

    /** Whether it has killed the process while alone. It must be dead-lettered and not run. */
    public final boolean condemned() {
        return lane().strikes >= Quarantine.FATAL_STRIKES;
    }

    /** The next of the jobs that were taken together. Valid from {@link Scheduler#take} until the attempt ends. */
    public final @Nullable Job nextInBatch() {
        return nextInBatch;
    }

    /** The job that a sprint may go on to; see {@link Scheduler#sprintsUntil}. */
    public final @Nullable Job follower() {
        Job follower = next;
        return follower != null && follower.isPlain() ? follower : null;
    }

    /** The gate that it must pass to start, asked each time that it is next in line. */
    protected @Nullable Gate gate() {
        return null;
    }

    /** Whether it has no gate, and will need nothing more once it has run. A runner may ask without the lock. */
    protected boolean isPlain() {
        return gate() == null;
    }

    /** What {@link QueueState#wakeEarly} knows it by. */
    protected int idHash() {
        return 0;
    }

    final Lane lane() {
        return requireNonNull(lane);
    }

    /** Whether an owner with other ordering settings chose its lane. */
    final boolean isStray() {
        return lane().id != laneId();
    }

    final long laneId() {
        return ordered ? key : ownLaneId();
    }

    /** The lane it has to itself when unordered: even, so no key has it. */
    final long ownLaneId() {
        return offset * 4 + (log == Log.READY ? 2 : 0);
    }
}
