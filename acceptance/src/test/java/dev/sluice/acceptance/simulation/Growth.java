package dev.sluice.acceptance.simulation;

import dev.sluice.common.internal.topics.ResizeHistory;
import dev.sluice.common.internal.wire.Resize;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.Uuid;

/** How one queue has gained partitions, and where that puts each key. */
final class Growth {
    private static final Uuid QUEUE = new Uuid(1, 1);
    private static final int SLOWEST_PUBLISHER_MILLIS = 1_500;

    /** Each key's publisher learns of the new count at a time of its own, within {@code lagMillis}. */
    private record Doubling(long at, int lagMillis, int partitions) {
        boolean isKnownTo(int key, long now) {
            return now >= at + lagMillis * (key % 5) / 4;
        }
    }

    private final World world;
    private final Topic topic;
    private final List<Doubling> doublings = new ArrayList<>();
    /** As in the state topic, by the count before. */
    private final Map<Integer, Resize> stored = new TreeMap<>();

    Growth(World world, Topic topic) {
        this.world = world;
        this.topic = topic;
    }

    void doublePartitions() {
        int from = topic.shards.size();
        world.log(() -> topic.fleet.queue() + " grows from " + from + " partitions");
        world.reach(Rare.RESIZED_TWICE, !doublings.isEmpty());
        // The record is backdated, so that it is open for seconds and not minutes. A clock that jumps can close it at
        // once.
        int lag = world.scenario.clockJumps() || world.chance(0.5) ? 0 : SLOWEST_PUBLISHER_MILLIS;
        Instant closesAt = Instant.ofEpochMilli(Node.EPOCH_MILLIS + world.now + lag + world.between(1, 8_000));
        store(Resize.open(QUEUE, from, closesAt.minus(Resize.OPEN_FOR)));
        doublings.add(new Doubling(world.now, lag, 2 * from));
        topic.growTo(2 * from);
        world.promise(world.between(0, 1_000), topic::rebalance);
    }

    Shard homeOf(int key) {
        int partitions = world.scenario.partitions();
        for (Doubling doubling : doublings) {
            partitions = doubling.isKnownTo(key, world.now) ? doubling.partitions() : partitions;
        }
        return topic.shards.get(key % partitions);
    }

    ResizeHistory history() {
        return new ResizeHistory(QUEUE, topic.shards.size(), List.copyOf(stored.values()));
    }

    void store(Resize resize) {
        stored.put(resize.from(), resize);
    }
}
