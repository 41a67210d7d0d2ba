package dev.sluice.acceptance.simulation;

import dev.sluice.acceptance.history.Report;
import dev.sluice.common.internal.checkpoint.Checkpoint;
import dev.sluice.consumer.internal.schedule.Job;
import dev.sluice.consumer.internal.schedule.Log;
import dev.sluice.consumer.internal.schedule.Partition;
import dev.sluice.consumer.internal.schedule.QueueState;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** One seed: a storm of tasks and faults, then calm until the queues are empty, then a look at what is left. */
final class Simulation {
    /** Longer than any task, backoff, clock jump and session together. */
    private static final int STALLED_MILLIS = 30_000;

    private static final int ENDLESS_MILLIS = 1_200_000;
    /** Long enough for probation to end and for that to be committed. */
    private static final int REST_MILLIS = 4_500;

    final World world;

    Simulation(long seed, Consumer<Supplier<String>> trace) {
        world = new World(seed, trace);
    }

    /** Throws {@link AssertionError} if a promise is broken. */
    Report run() {
        while (world.topics.size() < world.scenario.queues()) {
            world.topics.add(new Topic(world));
        }
        for (int i = 0; i < world.scenario.workers(); i++) {
            Node.start(world);
        }
        new Workload(world).schedule();
        new Faults(world).schedule();
        new Operator(world).schedule();
        world.runFor(world.scenario.stormMillis());
        Report report = world.checker.finish(runUntilEmpty());
        if (!report.isClean()) {
            throw new AssertionError(report.toString());
        }
        world.reach(Rare.REPEAT_EXCUSED, report.allowedRepeats() > 0);
        world.reach(Rare.OVERLAP_EXCUSED, report.allowedOverlaps() > 0);
        world.probing = true;
        world.nodes.forEach(node -> node.core.quick(false));
        world.nodes.forEach(this::requireNothingLeft);
        if (world.scenario.flow().isUsed()) {
            world.nodes.forEach(node -> node.members.forEach(this::requireEmptyGates));
        }
        world.nodes.forEach(this::requireFullConcurrency);
        return report;
    }

    private boolean runUntilEmpty() {
        while (world.pending > 0
                || world.now - world.progressAt < REST_MILLIS
                || world.nodes.stream().anyMatch(node -> node.core.busySlots() > 0 || !node.isWell())
                || !world.topics.stream()
                        .flatMap(topic -> topic.shards.stream())
                        .allMatch(Shard::showsEmpty)) {
            if (world.now - world.progressAt > STALLED_MILLIS || world.now > ENDLESS_MILLIS) {
                return false;
            }
            world.runFor(250);
        }
        return true;
    }

    private void requireNothingLeft(Node node) {
        world.require(node.core.isEmpty() && !node.core.isIsolating(), "the pool ends at rest");
        for (Member member : node.members) {
            QueueState queue = member.queue;
            world.require(
                    queue.bufferedBytes() == 0
                            && queue.gated() == 0
                            && queue.sleeping() == 0
                            && queue.parkedSpans() == 0,
                    "a queue's counters return to zero");
            for (Holding holding : member.holdings) {
                Partition partition = holding.partition;
                world.require(
                        partition.unfinished() == 0
                                && partition.parkedKeys() == 0
                                && !partition.isBusy()
                                && !partition.wantsRefill(),
                        "a partition's counters return to zero");
                Checkpoint.Summary stored = holding.shard.stored().summary();
                world.require(
                        stored.queue().base() == holding.shard.end(Log.QUEUE)
                                && stored.ready().base() == holding.shard.end(Log.READY),
                        "the commit reaches the very end");
                world.require(stored.crashes() == 0, "probation ends");
            }
        }
    }

    /** With a limit of one, a single pass or place that was never given back would shut a gate. */
    private void requireEmptyGates(Member member) {
        member.turnstile.liftRate();
        for (int type = 0; type < member.topic.typePauses.length && !member.holdings.isEmpty(); type++) {
            long started = member.node.core.started();
            member.controls.breaker(type, 1);
            publish(member.holdings.get(0), type, 0);
            world.runFor(20);
            world.require(member.node.core.started() == started + 1, "no pass or place in a gate leaks");
            member.controls.breaker(type, Flow.UNLIMITED);
        }
    }

    private static void publish(Holding holding, int type, int millis) {
        var script = Entry.Script.succeedsAfter(millis);
        holding.shard.append(Log.QUEUE, new Entry(Job.NO_KEY, Entry.Ordering.UNORDERED, type, 1, script, 0));
    }

    private void requireFullConcurrency(Node node) {
        int tasks =
                Math.min(world.scenario.concurrency(), world.scenario.limits().tasks() * 3 / 8);
        node.members.stream()
                .flatMap(member -> member.holdings.stream())
                .findFirst()
                .ifPresent(holding -> {
                    for (int i = 0; i < tasks; i++) {
                        publish(holding, 0, 1_000);
                    }
                    world.runFor(50);
                    world.require(node.core.busySlots() == tasks, "full concurrency returns");
                });
    }
}
