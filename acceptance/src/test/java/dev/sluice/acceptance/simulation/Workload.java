package dev.sluice.acceptance.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.acceptance.simulation.Entry.Ending;
import dev.sluice.acceptance.simulation.Entry.Ordering;
import dev.sluice.acceptance.simulation.Entry.Script;
import dev.sluice.consumer.internal.schedule.Job;
import dev.sluice.consumer.internal.schedule.Log;
import java.util.ArrayList;
import java.util.List;

/** Publishes a scenario's tasks, in bursts throughout the storm. Key 0 is hot, every third key fails more, and each has a usual type. */
final class Workload {
    private final World world;
    private final Scenario scenario;
    private final List<Integer> killers = new ArrayList<>();

    Workload(World world) {
        this.world = world;
        this.scenario = world.scenario;
    }

    void schedule() {
        while (killers.size() < scenario.killers()) {
            killers.add(world.random.nextInt(scenario.tasks()));
        }
        int at = 0;
        for (int task = 0; task < scenario.tasks(); task++) {
            boolean kills = killers.contains(task);
            at = world.chance(0.03) ? world.between(0, scenario.stormMillis()) : at;
            // Once it is due, a delayed task is a new record to the core. Many fall due at once, some after the storm.
            boolean delayed = world.chance(scenario.flow().delayedShare());
            world.reach(Rare.DELAYED, delayed);
            world.promise(delayed ? (at / 1_000 + world.between(1, 2)) * 1_000L : at, () -> publish(kills));
        }
    }

    private void publish(boolean kills) {
        int key = world.chance(scenario.hotShare()) ? 0 : world.random.nextInt(scenario.keys());
        boolean keyless = world.chance(scenario.unorderedShare() / 3);
        Ordering ordering = world.chance(scenario.unorderedShare())
                ? world.chance(0.5) ? Ordering.UNORDERED : Ordering.FLEXIBLE
                : Ordering.ORDERED;
        Entry entry = new Entry(
                keyless ? Job.NO_KEY : Job.hashKey(("key-" + key).getBytes(UTF_8)),
                ordering,
                (world.chance(0.7) ? key + 1 : world.between(0, 11))
                        % scenario.flow().types().size(),
                world.chance(0.1) ? Scenario.LARGEST_TASK : world.between(1, 100),
                script(key, kills),
                0);
        List<Shard> shards = world.anyOf(world.topics).shards;
        Shard shard = keyless ? world.anyOf(shards) : shards.get(key % shards.size());
        shard.append(Log.QUEUE, entry, !kills && scenario.compacts() && world.chance(0.2));
    }

    private Script script(int key, boolean kills) {
        int millis = world.chance(0.015)
                ? world.between(500, 4_000)
                : world.chance(0.1) ? world.between(20, 200) : world.between(0, 5);
        if (kills) {
            return new Script(world.chance(0.2) ? world.between(0, 3_000) : millis, 0, Ending.KILLS, true);
        }
        boolean fails = world.chance(scenario.failingShare() * (key % 3 == 0 ? 1 : 0.2));
        return new Script(
                millis,
                fails ? world.between(1, scenario.maxAttempts()) : 0,
                world.chance(scenario.failingShare() / 5) ? Ending.REJECTS : Ending.SUCCEEDS,
                world.chance(0.3));
    }
}
