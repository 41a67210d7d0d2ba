package dev.sluice.acceptance.simulation;

import dev.sluice.acceptance.simulation.Entry.Loaded;
import dev.sluice.consumer.internal.schedule.Partition;
import dev.sluice.consumer.internal.schedule.Throttle;
import java.util.ArrayList;
import java.util.List;

/**
 * One member's throttle. The core spends from it for the job whose gate it last asked for, so it also sees each job
 * that is let through, and checks whose turn it was and how long the job then waits.
 */
final class Turnstile implements Throttle {
    static final int PERIOD_MILLIS = 100;

    /** One that is {@code detained} may be waiting for a commit or to run alone, and may have a slot set aside. */
    private record Passage(Loaded job, long at, boolean detained) {}

    Loaded nextInLine;

    private final Member member;
    private final Node node;
    private final World world;
    private final Flow flow;
    private final List<Passage> unstarted = new ArrayList<>();
    /** By queue: how far this one has got ahead of it, in starts over weight, while both had tasks ready. */
    private final double[] leads;

    private Flow.Rank rank;
    private long period;
    private int spent;

    Turnstile(Member member) {
        this.member = member;
        node = member.node;
        world = node.world;
        flow = world.scenario.flow();
        leads = new double[flow.queues().size()];
        if (flow.isUsed()) {
            rank = flow.queues().get(member.topic.number);
            member.queue.rank(rank.priority(), rank.weight());
            member.queue.throttle(this);
        }
    }

    @Override
    public boolean isOpen() {
        world.reach(Rare.THROTTLED, !hasPermit());
        return hasPermit();
    }

    @Override
    public void spend() {
        world.require(hasPermit(), "the throttle is obeyed");
        spent = period == node.now() / PERIOD_MILLIS ? spent + 1 : 1;
        period = node.now() / PERIOD_MILLIS;
        requirePriority();
        requireWeights();
        Loaded job = nextInLine;
        unstarted.removeIf(passage -> passage.job == job);
        unstarted.add(
                new Passage(job, node.now(), job.alone() || job.partition().hurriesCommits(node.now())));
    }

    void liftRate() {
        rank = new Flow.Rank(rank.priority(), rank.weight(), Flow.UNLIMITED);
    }

    void started(List<Loaded> batch) {
        Flow.Type type = flow.types().get(batch.get(0).entry.type);
        if (type.batchSize() > 1 && !batch.get(0).alone()) {
            requirePriority();
        }
        for (Loaded job : batch) {
            world.require(unstarted.removeIf(passage -> passage.job == job), "every start is paid for");
        }
    }

    void closed(Partition partition) {
        unstarted.removeIf(passage -> passage.job.partition() == partition);
    }

    /** What was gathered under the old limit has to pass again. */
    void limitLowered(int type) {
        world.reach(
                Rare.LIMIT_FELL_ON_A_BATCH,
                unstarted.removeIf(passage -> passage.job.entry.type == type && !passage.detained));
        world.reach(
                Rare.LIMIT_FELL_ON_A_DETAINED_TASK,
                unstarted.stream().anyMatch(passage -> passage.job.entry.type == type));
    }

    boolean hasDetained() {
        return unstarted.stream().anyMatch(Passage::detained);
    }

    /** Call when a slot is free and the core has nothing to start. */
    void requireNoBatchOverdue() {
        if (!unstarted.isEmpty() && mayStart()) {
            long due = unstarted.stream().mapToLong(this::dueAt).min().orElseThrow();
            world.reached.add(Rare.BATCH_LINGERED);
            world.require(node.now() < due && node.core.nextBatchDue(node.now()) <= due, "a batch starts by its time");
        }
    }

    private long dueAt(Passage passage) {
        return passage.at + flow.types().get(passage.job.entry.type).lingerMillis();
    }

    private boolean hasPermit() {
        return period != node.now() / PERIOD_MILLIS || spent < rank.rate();
    }

    private boolean mayStart() {
        return !member.controls.paused && member.queue.isLeased(node.now());
    }

    private boolean contends() {
        return mayStart() && hasPermit() && member.queue.readyKeys() > 0;
    }

    private void requirePriority() {
        for (Member other : node.members) {
            Turnstile rival = other.turnstile;
            world.require(rival.rank.priority() <= rank.priority() || !rival.contends(), "priority is obeyed");
            world.reach(Rare.PRIORITY_DECIDED, rival.rank.priority() < rank.priority() && rival.contends());
        }
    }

    private void requireWeights() {
        int own = member.topic.number;
        for (Member other : node.members) {
            Turnstile rival = other.turnstile;
            if (rival == this || rival.rank.priority() != rank.priority()) {
                continue;
            }
            int its = other.topic.number;
            if (rival.contends()) {
                leads[its] += 1.0 / rank.weight();
                rival.leads[own] = -leads[its];
                world.reach(Rare.WEIGHTS_DECIDED, rank.weight() != rival.rank.weight());
                world.require(
                        leads[its] < 1.0 / rank.weight() + 1.0 / rival.rank.weight() + 0.01,
                        "queues start tasks in proportion to their weights");
            } else {
                for (Member third : node.members) {
                    third.turnstile.leads[its] = 0;
                    rival.leads[third.topic.number] = 0;
                }
            }
        }
    }
}
