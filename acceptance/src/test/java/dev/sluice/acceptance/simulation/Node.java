package dev.sluice.acceptance.simulation;

import dev.sluice.acceptance.history.Event;
import dev.sluice.consumer.internal.schedule.Scheduler;
import java.util.ArrayList;
import java.util.List;

/** One worker process, from its start to its end. Another takes its place then. */
final class Node {
    final World world;
    final String name;
    final Scheduler core;
    final Pool pool;
    final List<Member> members = new ArrayList<>();
    final boolean flexibleIsOrdered;

    long wallOffset;
    boolean stopping;
    /** Whether it has ever had to leave a partition with a commit that was out of date. */
    boolean hadFault;
    /** The task that brought it down. */
    Entry killer;

    private final long bornAt;
    private final Alarm ticker = new Alarm(this, woken -> tick());
    private long ticksAt;
    private boolean gone;
    private long frozenUntil;
    private long cutOffUntil;

    private Node(World world) {
        this.world = world;
        name = "w" + world.nodesMade++;
        core = new Scheduler(world.scenario.concurrency());
        pool = new Pool(this);
        flexibleIsOrdered = world.scenario.flips() && world.chance(0.5);
        bornAt = world.now;
        wallOffset = 1_800_000_000_000L + bornAt;
    }

    static void start(World world) {
        Node node = new Node(world);
        world.nodes.add(node);
        world.topics.forEach(topic -> node.members.add(new Member(node, topic)));
        node.members.forEach(Member::join);
        node.ticker.wake();
    }

    long now() {
        return world.now - bornAt;
    }

    boolean isConnected() {
        return world.now >= cutOffUntil;
    }

    boolean isWell() {
        return isConnected() && world.now >= frozenUntil && !stopping;
    }

    /** Runs on one of its threads, and then starts whatever that made ready. */
    void after(long millis, Runnable action) {
        world.after(millis, () -> {
            if (gone) {
                return;
            }
            if (world.now < frozenUntil) {
                after(frozenUntil - world.now + world.between(0, 3), action);
                return;
            }
            action.run();
            if (!gone && core.hasWork(now())) {
                pool.fill();
            }
        });
    }

    void tickBy(long due) {
        if (due < ticksAt) {
            ticker.wake();
        }
    }

    void kill(Entry culprit) {
        killer = culprit;
        world.record(at -> new Event.Killed(at, name, culprit == null ? Event.NO_TASK : culprit.number));
        // A static member's successor need not wait for the session to end.
        int noticed = world.chance(0.5) ? Topic.SESSION_MILLIS : world.between(20, 200);
        members.forEach(member -> world.promise(noticed, () -> member.topic.remove(member)));
        end();
    }

    /** With {@code running}, only its network is gone. */
    void freeze(int millis, boolean running) {
        hadFault |= millis > Topic.SESSION_MILLIS;
        world.record(at -> new Event.Frozen(at, name));
        cutOffUntil = world.now + millis;
        frozenUntil = running ? 0 : cutOffUntil;
        world.promise(millis, () -> world.record(at -> new Event.Thawed(at, name)));
        if (millis > Topic.SESSION_MILLIS) {
            for (Member member : members) {
                world.after(Topic.SESSION_MILLIS, member::expel);
                after(millis + world.between(5, 300), member::noticeExpulsion);
            }
        }
    }

    /** It lets a partition go with work uncommitted, which excuses what a freeze does. */
    void giveUp() {
        hadFault = true;
        world.record(at -> new Event.Frozen(at, name));
        world.record(at -> new Event.Thawed(at, name));
    }

    void stop() {
        stopping = true;
        members.forEach(Member::stop);
    }

    void exitIfDrained() {
        if (stopping && !gone && members.stream().allMatch(member -> member.holdings.isEmpty())) {
            world.record(at -> new Event.Stopped(at, name));
            members.forEach(member -> member.topic.remove(member));
            end();
        }
    }

    private void end() {
        gone = true;
        world.nodes.remove(this);
        world.promise(world.between(50, 600), () -> start(world));
    }

    private void tick() {
        long now = now();
        core.quick(!world.probing && world.chance(world.scenario.quickShare()));
        ticksAt = Math.min(core.tick(now), now + (core.isEmpty() ? 100 : 20));
        world.require(ticksAt > now, "a tick leaves no retry overdue");
        if (core.hasWork(now)) {
            pool.fill();
        }
        world.require(core.take(now) == null, "hasWork announces every task that may start");
        if (world.scenario.flow().isUsed()) {
            requireNoSlotWasted();
        }
        ticker.rest(ticksAt - now);
    }

    private void requireNoSlotWasted() {
        boolean paused = members.stream().anyMatch(member -> member.controls.paused);
        world.reach(Rare.ISOLATED_DURING_A_PAUSE, paused && core.isIsolating());
        boolean waitsForNothing = core.isIsolating()
                && core.busySlots() == 0
                && members.stream()
                        .allMatch(member -> member.queue.isLeased(now())
                                && member.holdings.stream().noneMatch(holding -> holding.partition.needsCommit()));
        world.require(!waitsForNothing, "a suspect that may not start keeps no other task waiting");
        if (core.busySlots() < world.scenario.concurrency()
                && !core.isIsolating()
                && members.stream().noneMatch(member -> member.turnstile.hasDetained())) {
            members.forEach(member -> member.turnstile.requireNoBatchOverdue());
        }
    }
}
