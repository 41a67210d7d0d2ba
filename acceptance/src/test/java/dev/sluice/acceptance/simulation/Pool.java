package dev.sluice.acceptance.simulation;

import dev.sluice.acceptance.history.Event;
import dev.sluice.acceptance.history.Event.Outcome;
import dev.sluice.acceptance.simulation.Entry.Ending;
import dev.sluice.acceptance.simulation.Entry.Loaded;
import dev.sluice.common.DeadReason;
import dev.sluice.consumer.core.Partition;
import dev.sluice.consumer.core.Scheduler;
import java.util.ArrayList;
import java.util.List;

/** A worker's handlers, and what it makes of each outcome. */
final class Pool {
    /** The last start of a worker only dead-letters the task. */
    private static final int MOST_KILLS = 5;

    private static final class Attempt {
        final Loaded job;
        final Shard shard;
        final int number;
        final boolean alone;
        boolean cancelled;

        Attempt(Loaded job, Shard shard) {
            this.job = job;
            this.shard = shard;
            this.number = 1 + job.entry.earlierAttempts + job.failures();
            this.alone = job.alone();
        }
    }

    final Forwards forwards;
    private final Node node;
    private final World world;
    private final Scheduler core;
    private final List<Attempt> running = new ArrayList<>();

    Pool(Node node) {
        this.node = node;
        this.world = node.world;
        this.core = node.core;
        this.forwards = new Forwards(node);
    }

    void fill() {
        while (core.take(node.now()) instanceof Loaded job) {
            start(job);
        }
        world.require(!core.hasWork(node.now()), "hasWork does not keep a thread spinning");
    }

    void cancel(Partition partition) {
        for (Attempt attempt : running) {
            if (attempt.job.partition() == partition && !attempt.cancelled) {
                attempt.cancelled = true;
                if (!attempt.job.entry.script.deaf()) {
                    node.after(world.between(0, 30), () -> end(attempt));
                }
            }
        }
    }

    boolean isRunningFrom(Shard shard) {
        return running.stream().anyMatch(attempt -> attempt.shard == shard);
    }

    private void start(Loaded job) {
        Entry entry = job.entry;
        Holding holding = node.members.stream()
                .flatMap(member -> member.holdings.stream())
                .filter(held -> held.partition == job.partition())
                .findFirst()
                .orElse(null);
        world.require(holding != null && !holding.isLeaving(), "nothing starts from a revoked partition");
        world.require(holding.shard.owner != null && holding.shard.owner.node == node, "only the owner starts tasks");
        world.progressAt = world.now;
        if (job.condemned()) {
            condemn(job, holding.shard);
            return;
        }
        Attempt attempt = new Attempt(job, holding.shard);
        world.require(running.size() < world.scenario.concurrency(), "concurrency is a limit");
        world.require(
                running.stream().allMatch(other -> !attempt.alone && (!other.alone || isOrphan(other))),
                "a suspect runs alone");
        world.require(
                world.now >= entry.dueAt
                        || attempt.number <= entry.failedAttempt
                        || world.scenario.clockJumps()
                        || world.scenario.flips(),
                "a retry is never early");
        world.reach(Rare.RAN_ALONE, attempt.alone);
        world.reach(Rare.INNOCENT_RAN_ALONE, attempt.alone && entry.script.ending() != Ending.KILLS);
        running.add(attempt);
        world.record(at -> new Event.Started(at, node.name, entry.number, attempt.number));
        node.after(entry.script.millis(), () -> end(attempt));
    }

    private void condemn(Loaded job, Shard shard) {
        Entry entry = job.entry;
        world.log(() -> node.name + " condemns task " + entry.number);
        world.reach(Rare.CONDEMNED, entry.kills > 0);
        world.reach(Rare.CONDEMNED_ON_A_LONE_WORKER, world.scenario.hasLoneKiller());
        if (entry.mishaps + entry.kills >= 2) {
            world.record(at -> new Event.Killed(at, "a mishap", entry.number));
        }
        forwards.deadLetter(job, shard, DeadReason.CRASHED, () -> {});
    }

    private void end(Attempt attempt) {
        if (!running.remove(attempt)) {
            return;
        }
        Loaded job = attempt.job;
        Entry entry = job.entry;
        boolean fails = attempt.number <= entry.script.failures();
        world.progressAt = world.now;
        world.reach(Rare.STALE_COMPLETION, isOrphan(attempt));
        if (!fails && entry.script.ending() == Ending.KILLS) {
            entry.kills++;
            world.require(
                    entry.kills <= MOST_KILLS || !world.scenario.hasLoneKiller(),
                    "the sixth start is past a task that kills the worker");
            node.kill(entry);
            return;
        }
        // A handler can end just before it is cancelled, and be settled just after.
        if (attempt.cancelled && !(isOrphan(attempt) && world.chance(0.3))) {
            ended(attempt, Outcome.INTERRUPTED);
            core.putBack(job, node.now());
        } else if (world.isTroubled() && world.chance(0.1)) {
            interrupt(attempt);
        } else if (fails) {
            fail(attempt);
        } else if (entry.script.ending() == Ending.REJECTS) {
            forwards.deadLetter(job, attempt.shard, DeadReason.REJECTED, () -> ended(attempt, Outcome.REJECTED));
        } else {
            ended(attempt, Outcome.SUCCEEDED);
            core.finish(job, node.now());
        }
        fill();
    }

    /** It postpones itself, or runs out of memory in company. */
    private void interrupt(Attempt attempt) {
        ended(attempt, Outcome.INTERRUPTED);
        if (attempt.alone || world.chance(0.7)) {
            retry(attempt, world.between(0, 200), false);
        } else {
            core.suspect(attempt.job, node.now());
        }
    }

    private void fail(Attempt attempt) {
        Entry entry = attempt.job.entry;
        int wait = world.between(0, world.scenario.backoffMillis() << attempt.number);
        Runnable failed = () -> ended(attempt, Outcome.FAILED);
        if (attempt.number >= world.scenario.maxAttempts()) {
            forwards.deadLetter(attempt.job, attempt.shard, DeadReason.FAILED, failed);
        } else if (!attempt.job.ordered() && wait > world.scenario.backoffMillis()) {
            forwards.delay(attempt.job, attempt.shard, attempt.number, wait, failed);
        } else {
            failed.run();
            if (attempt.shard.owner != null && attempt.shard.owner.node == node && !isOrphan(attempt)) {
                entry.dueAt = world.now + wait;
                entry.failedAttempt = attempt.number;
            }
            retry(attempt, wait, true);
        }
    }

    private void retry(Attempt attempt, int wait, boolean spendsAttempt) {
        long due = node.now() + wait;
        core.retry(attempt.job, due, spendsAttempt, node.now());
        node.tickBy(due);
    }

    private void ended(Attempt attempt, Outcome outcome) {
        world.record(at -> new Event.Ended(at, node.name, attempt.job.entry.number, outcome));
    }

    private static boolean isOrphan(Attempt attempt) {
        return attempt.job.partition().isDropped();
    }
}
