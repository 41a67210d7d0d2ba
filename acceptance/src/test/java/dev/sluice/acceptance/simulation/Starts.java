package dev.sluice.acceptance.simulation;

import dev.sluice.acceptance.simulation.Entry.Ending;
import dev.sluice.acceptance.simulation.Entry.Loaded;
import dev.sluice.acceptance.simulation.Entry.Ordering;
import java.util.List;
import java.util.Set;

/** What must be true whenever a worker's core hands out a task or a batch. */
final class Starts {
    /** The last start of a worker only dead-letters the task. */
    static final int MOST_KILLS = 5;

    /** The care after a crash lasts for at least this many starts from the partition, and at least this long. */
    private static final int CAREFUL_STARTS = 16;

    private static final int CAREFUL_MILLIS = 500;
    /** Unless this passes first. */
    private static final int MOST_CAREFUL_MILLIS = 60_000;

    private final Node node;
    private final World world;
    private final List<List<Attempt>> running;

    Starts(Node node, List<List<Attempt>> running) {
        this.node = node;
        this.world = node.world;
        this.running = running;
    }

    Holding holdingOf(Loaded job) {
        Holding holding = job.reader.holdings.stream()
                .filter(held -> held.partition == job.partition())
                .findFirst()
                .orElse(null);
        world.require(holding != null && !holding.isLeaving(), "nothing starts from a revoked partition");
        world.require(holding.shard.owner != null && holding.shard.owner.node == node, "only the owner starts tasks");
        return holding;
    }

    /** Call before the batch counts as running. */
    void check(List<Attempt> batch) {
        world.require(running.size() < world.scenario.concurrency(), "concurrency is a limit");
        world.require(node.core.busySlots() == running.size() + 1, "a task or a batch takes one slot");
        world.require(batch.size() == 1 || batch.stream().noneMatch(it -> it.alone), "a suspect joins no batch");
        if (world.scenario.flow().isUsed()) {
            checkFlow(batch.stream().map(attempt -> attempt.job).toList());
        }
        batch.forEach(attempt -> attempt.holding.starts++);
        if (!batch.get(0).job.condemned()) {
            batch.forEach(this::checkAttempt);
        }
    }

    private void checkFlow(List<Loaded> batch) {
        Member member = batch.get(0).reader;
        int type = batch.get(0).entry.type;
        int limit = member.controls.limit(type);
        int size = world.scenario.flow().types().get(type).batchSize();
        world.require(!member.controls.paused && limit > 0, "nothing starts while paused");
        long inside = batch.size();
        for (List<Attempt> other : running) {
            Loaded job = other.get(0).job;
            inside += job.reader == member && job.entry.type == type ? other.size() : 0;
        }
        world.require(inside <= limit, "a cap holds");
        world.reach(Rare.CAP_REACHED, inside == limit && member.queue.gated() > 0);
        world.require(batch.size() <= size, "a batch is at most its size");
        world.reach(Rare.BATCH_FULL, size > 1 && batch.size() == size);
        for (Loaded job : batch) {
            world.require(job.reader == member && job.entry.type == type, "a batch has one type");
        }
        List<Long> keys = batch.stream()
                .filter(job -> job.ordered() && !(world.scenario.flips() && job.entry.ordering != Ordering.ORDERED))
                .map(job -> job.entry.key)
                .toList();
        world.require(Set.copyOf(keys).size() == keys.size(), "a batch has one task of each key");
        member.turnstile.started(batch);
    }

    private void checkAttempt(Attempt attempt) {
        Entry entry = attempt.job.entry;
        for (List<Attempt> batch : running) {
            Attempt other = batch.get(0);
            world.require(!attempt.alone && (!other.alone || other.isOrphan()), "a suspect runs alone");
        }
        world.require(
                world.now >= entry.dueAt
                        || attempt.number <= entry.failedAttempt
                        || attempt.job.reader.topic.cancelled.contains(entry.idHash())
                        || world.scenario.clockJumps()
                        || world.scenario.flips(),
                "a retry is never early");
        world.reach(Rare.RAN_ALONE, attempt.alone);
        world.reach(Rare.INNOCENT_RAN_ALONE, attempt.alone && entry.script.ending() != Ending.KILLS);
        if (entry.kills > 0 && world.scenario.hasLoneKiller()) {
            checkKiller(attempt);
        }
    }

    /** Six starts suffice if each worker reaches the killer while it takes care. If one does not, they count from it. */
    private void checkKiller(Attempt attempt) {
        Entry entry = attempt.job.entry;
        Holding holding = attempt.holding;
        if (!attempt.alone && !holding.partition.hurriesCommits(node.now())) {
            long millis = world.now - holding.takenAt;
            world.require(
                    (holding.starts >= CAREFUL_STARTS && millis >= CAREFUL_MILLIS) || millis >= MOST_CAREFUL_MILLIS,
                    "the care after a crash does not end early");
            entry.killsInARow = 0;
        }
        world.require(entry.killsInARow < MOST_KILLS, "the sixth start is past a task that kills the worker");
    }
}
