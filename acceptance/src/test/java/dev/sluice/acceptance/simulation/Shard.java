package dev.sluice.acceptance.simulation;

import dev.sluice.acceptance.history.Event;
import dev.sluice.acceptance.history.Event.Order;
import dev.sluice.common.internal.checkpoint.Checkpoint;
import dev.sluice.common.internal.checkpoint.CheckpointCodec;
import dev.sluice.common.internal.checkpoint.CommitNote;
import dev.sluice.consumer.internal.schedule.Checkpoints;
import dev.sluice.consumer.internal.schedule.Job;
import dev.sluice.consumer.internal.schedule.Log;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;

/** One partition on the broker: its two logs, its commit and its owner. */
final class Shard {
    record Fetch(List<Entry.Loaded> jobs, long end) {}

    final int number;
    /** Unique among all queues. */
    final int id;

    Member owner;
    Member nextOwner;
    Node committer;

    private final World world;
    private final Map<Log, NavigableMap<Long, Entry>> logs =
            Map.of(Log.QUEUE, new TreeMap<>(), Log.READY, new TreeMap<>());
    private final Map<Log, Long> ends = new EnumMap<>(Map.of(Log.QUEUE, 0L, Log.READY, 0L));
    private OffsetAndMetadata commit;

    Shard(World world, int number, int id) {
        this.world = world;
        this.number = number;
        this.id = id;
    }

    void append(Log log, Entry entry) {
        append(log, entry, false);
    }

    /** A record that {@code vanishes} is compacted away at some point, whether it has run or not. */
    void append(Log log, Entry entry, boolean vanishes) {
        long offset = ends.get(log) + gap();
        ends.put(log, offset + 1 + gap());
        logs.get(log).put(offset, entry);
        entry.number = world.tasksMade++;
        boolean keyed = entry.key != Job.NO_KEY;
        Order order = !keyed || entry.ordering != Entry.Ordering.ORDERED
                ? Order.NONE
                : log == Log.QUEUE ? Order.KEY : Order.ON_ARRIVAL;
        long key = entry.key + 2L * id;
        world.record(at -> new Event.Published(at, entry.number, id, key, order, !vanishes, entry.earlierAttempts + 1));
        if (keyed && order == Order.NONE && world.scenario.flips()) {
            // A parked span does not say which types it was for, so after a change it stands for all of them.
            world.record(at -> new Event.Duplicated(at, entry.number));
        }
        if (vanishes) {
            world.after(world.between(0, 3_000), () -> logs.get(log).remove(offset));
        }
        if (owner != null) {
            owner.recordsArrived(log);
        }
    }

    long end(Log log) {
        return ends.get(log);
    }

    Entry entryAt(Log log, long offset) {
        return logs.get(log).get(offset);
    }

    Fetch fetch(Log log, long from, Member reader) {
        int most = world.between(1, world.scenario.batch());
        List<Entry.Loaded> jobs = new ArrayList<>();
        for (Map.Entry<Long, Entry> record : logs.get(log).tailMap(from, true).entrySet()) {
            jobs.add(new Entry.Loaded(record.getValue(), log, record.getKey(), reader));
            if (jobs.size() == most) {
                return new Fetch(jobs, record.getKey() + 1);
            }
        }
        return new Fetch(jobs, end(log));
    }

    void store(OffsetAndMetadata offsets, Node by) {
        commit = offsets;
        committer = by;
    }

    Checkpoint stored() {
        return commit == null
                ? Checkpoints.startingAt(Checkpoints.from(1, 0), Checkpoints.from(2, 0))
                : ((CommitNote.Inline) CheckpointCodec.noteOf(commit).orElseThrow()).checkpoint();
    }

    /** As {@code --until-empty} would see it. */
    boolean showsEmpty() {
        Checkpoint.Summary summary = stored().summary();
        return summary.unfinished() == 0
                && summary.queue().high() == end(Log.QUEUE)
                && summary.ready().high() == end(Log.READY);
    }

    /** Transaction markers and aborted batches. */
    private int gap() {
        return world.chance(0.1) ? world.between(1, 4) : 0;
    }
}
