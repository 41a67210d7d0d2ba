package dev.sluice.acceptance.simulation;

import dev.sluice.acceptance.history.Event;
import dev.sluice.acceptance.history.Event.Outcome;
import dev.sluice.acceptance.simulation.Entry.Ending;
import dev.sluice.acceptance.simulation.Entry.Loaded;
import dev.sluice.common.DeadReason;
import dev.sluice.consumer.internal.schedule.Job;
import dev.sluice.consumer.internal.schedule.Partition;
import dev.sluice.consumer.internal.schedule.Scheduler;
import java.util.ArrayList;
import java.util.List;

/** A worker's handlers, and what it makes of each outcome. */
final class Pool {
    /** Longer than any run, so that only a cancellation frees the key. */
    private static final int FOR_EVER_MILLIS = 3_600_000;

    final Forwards forwards;
    private final Node node;
    private final World world;
    private final Scheduler core;
    private final Starts starts;
    /** One batch for each busy slot. A task that runs by itself is a batch of one. */
    private final List<List<Attempt>> running = new ArrayList<>();

    Pool(Node node) {
        this.node = node;
        this.world = node.world;
        this.core = node.core;
        this.forwards = new Forwards(node);
        this.starts = new Starts(node, running);
    }

    void fill() {
        while (core.take(node.now()) instanceof Loaded job) {
            start(sprint(job));
        }
        world.require(!core.hasWork(node.now()), "hasWork does not keep a thread spinning");
        node.tickBy(core.nextBatchDue(node.now()));
    }

    /** A batch has one thread, so all of it is cancelled with any part. */
    void cancel(Partition partition) {
        for (List<Attempt> batch : running) {
            if (!batch.get(0).cancelled && batch.stream().anyMatch(attempt -> attempt.job.partition() == partition)) {
                batch.forEach(attempt -> attempt.cancelled = true);
                world.reach(
                        Rare.BATCH_LOST_A_PARTITION,
                        batch.stream().anyMatch(attempt -> attempt.job.partition() != partition));
                if (batch.stream().noneMatch(attempt -> attempt.job.entry.script.deaf())) {
                    node.after(world.between(0, 30), () -> end(batch));
                }
            }
        }
    }

    boolean isRunningFrom(Shard shard) {
        return running.stream().flatMap(List::stream).anyMatch(attempt -> attempt.shard == shard);
    }

    /** Runs some of the lane's tasks in no time and behind the core's back, if it may. Returns the one to run next. */
    private Loaded sprint(Loaded first) {
        if (core.sprintsUntil(first) <= node.now()) {
            return first;
        }
        Loaded job = first;
        while (job.follower() instanceof Loaded next && job.entry.script.succeedsAtOnce() && world.chance(0.8)) {
            Attempt attempt = new Attempt(job, starts.holdingOf(job));
            starts.check(List.of(attempt));
            started(attempt);
            ended(attempt, Outcome.SUCCEEDED);
            world.reached.add(
                    next.entry.key == job.entry.key ? Rare.SPRINTED_THROUGH_A_KEY : Rare.SPRINTED_ACROSS_KEYS);
            job = next;
        }
        core.sprinted(first, job);
        return job;
    }

    private void start(Loaded first) {
        List<Attempt> batch = new ArrayList<>();
        for (Job job = first; job != null; job = job.nextInBatch()) {
            batch.add(new Attempt((Loaded) job, starts.holdingOf((Loaded) job)));
        }
        starts.check(batch);
        world.progressAt = world.now;
        if (first.condemned()) {
            condemn(first, batch.get(0).shard);
            return;
        }
        running.add(batch);
        int millis = 0;
        for (Attempt attempt : batch) {
            started(attempt);
            millis = Math.max(millis, attempt.job.entry.script.millis());
        }
        node.after(millis, () -> end(batch));
    }

    private void condemn(Loaded job, Shard shard) {
        Entry entry = job.entry;
        world.log(() -> node.name + " condemns task " + entry.number);
        world.reach(Rare.CONDEMNED, entry.kills > 0);
        world.reach(Rare.CONDEMNED_ON_A_LONE_WORKER, world.scenario.hasLoneKiller());
        world.reach(Rare.CONDEMNED_AT_THE_SIXTH_START, entry.killsInARow == Starts.MOST_KILLS);
        if (entry.mishaps + entry.kills >= 2) {
            world.record(at -> new Event.Killed(at, "a mishap", entry.number));
        }
        forwards.deadLetter(job, shard, DeadReason.CRASHED, () -> {});
    }

    private void end(List<Attempt> batch) {
        if (!running.remove(batch)) {
            return;
        }
        world.progressAt = world.now;
        for (Attempt attempt : batch) {
            Entry entry = attempt.job.entry;
            if (entry.script.ending() == Ending.KILLS) {
                entry.kills++;
                entry.killsInARow++;
                world.reach(Rare.BATCH_KILLED, batch.size() > 1);
                node.kill(entry);
                return;
            }
        }
        batch.forEach(this::settle);
        fill();
    }

    private void settle(Attempt attempt) {
        Loaded job = attempt.job;
        Entry entry = job.entry;
        // To the history, a task that was cancelled by its id is finished like one that succeeded.
        boolean wanted = !job.reader.controls.cancels(entry);
        world.reach(Rare.STALE_COMPLETION, attempt.isOrphan());
        // A handler can end just before it is cancelled, and be settled just after.
        if (attempt.cancelled && !(attempt.isOrphan() && world.chance(0.3))) {
            ended(attempt, Outcome.INTERRUPTED);
            core.putBack(job, node.now());
        } else if (world.isTroubled() && world.chance(0.1)) {
            interrupt(attempt);
        } else if (wanted && attempt.number <= entry.script.failures()) {
            fail(attempt);
        } else if (wanted && entry.script.ending() == Ending.REJECTS) {
            forwards.deadLetter(job, attempt.shard, DeadReason.REJECTED, () -> ended(attempt, Outcome.REJECTED));
        } else {
            ended(attempt, Outcome.SUCCEEDED);
            core.finish(job, node.now());
        }
    }

    /** It postpones itself, fails in an outage, or runs out of memory in company. */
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
            if (attempt.shard.owner != null && attempt.shard.owner.node == node && !attempt.isOrphan()) {
                entry.dueAt = world.now + wait;
                entry.failedAttempt = attempt.number;
            }
            boolean doomed = world.chance(world.scenario.flow().cancelledShare());
            if (doomed) {
                world.promise(world.between(0, 1_000), () -> attempt.job.reader.topic.cancel(entry));
            }
            retry(attempt, doomed ? FOR_EVER_MILLIS : wait, true);
        }
    }

    private void retry(Attempt attempt, int wait, boolean spendsAttempt) {
        long due = node.now() + wait;
        core.retry(attempt.job, due, spendsAttempt, node.now());
        node.tickBy(due);
    }

    private void started(Attempt attempt) {
        world.record(at -> new Event.Started(at, node.name, attempt.job.entry.number, attempt.number));
    }

    private void ended(Attempt attempt, Outcome outcome) {
        world.record(at -> new Event.Ended(at, node.name, attempt.job.entry.number, outcome));
    }
}
