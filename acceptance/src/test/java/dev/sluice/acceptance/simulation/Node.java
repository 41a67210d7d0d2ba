package dev.sluice.acceptance.simulation;

import dev.sluice.acceptance.history.Event;
import dev.sluice.consumer.internal.attempt.Attempt;
import dev.sluice.consumer.internal.engine.Engine;
import dev.sluice.consumer.internal.engine.EngineThreads;
import dev.sluice.consumer.internal.engine.Runner;
import dev.sluice.consumer.internal.threads.Clock;
import dev.sluice.consumer.internal.threads.Supervisor;
import dev.sluice.consumer.internal.wiring.WorkerPlan;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;

/** One worker process, from its start to its end, around a real engine. Another takes its place then. */
final class Node implements EngineThreads, Supervisor {
    static final long EPOCH_MILLIS = 1_800_000_000_000L;

    final World world;
    final String name;
    final Clock clock = new ProcessClock();
    final Engine engine;
    final Handlers handlers;
    final List<Member> members = new ArrayList<>();
    long wallOffset;
    boolean stopping;
    boolean gone;
    /** Whether anything has happened to it that excuses a repeat. */
    boolean excused;

    private final long bornAt;
    private final int carriers;
    private final Alarm timer = new Alarm(this, this::tick);
    private boolean replaced;
    private long frozenUntil;
    private long cutOffUntil;
    private long ailingUntil;

    private Node(World world) {
        this.world = world;
        name = "w" + world.nodesMade++;
        bornAt = world.now;
        wallOffset = EPOCH_MILLIS + bornAt;
        carriers = world.between(0, 2);
        engine = new Engine(world.scenario.concurrency(), clock, this, this);
        handlers = new Handlers(this);
    }

    static void start(World world) {
        Node node = new Node(world);
        world.nodes.add(node);
        List<WorkerPlan.Queue> queues = node.handlers.plan().queues();
        for (Topic topic : world.topics) {
            node.members.add(new Member(node, topic, queues.get(node.members.size())));
        }
        node.timer.wake();
    }

    /** Runs on one of its threads: late if it is frozen, and never if it is gone. */
    void after(long millis, Runnable action) {
        world.after(millis, () -> {
            if (world.now < frozenUntil) {
                after(frozenUntil - world.now + world.between(0, 3), action);
            } else if (!gone) {
                action.run();
            }
        });
    }

    boolean isConnected() {
        return world.now >= cutOffUntil;
    }

    boolean isWell() {
        return world.now >= ailingUntil;
    }

    Member memberOf(Topic topic) {
        return members.get(world.topics.indexOf(topic));
    }

    void kill(int culprit) {
        world.record(at -> new Event.Killed(at, name, culprit));
        // A static member's successor need not wait for the session to end.
        if (world.chance(0.5)) {
            members.forEach(member -> world.after(world.between(20, 200), () -> member.topic.remove(member)));
        }
        end();
    }

    /** With {@code running}, only its network is gone. */
    void freeze(int millis, boolean running) {
        excused = true;
        world.record(at -> new Event.Frozen(at, name));
        cutOffUntil = world.now + millis;
        frozenUntil = running ? 0 : cutOffUntil;
        ailingUntil = cutOffUntil + World.START_LAG_MILLIS;
        world.promise(millis, () -> world.record(at -> new Event.Thawed(at, name)));
    }

    /** The world may make it leave a partition with work uncommitted, which excuses what a freeze does. */
    void excuse() {
        excused = true;
        if (isWell()) {
            world.record(at -> new Event.Frozen(at, name));
            world.record(at -> new Event.Thawed(at, name));
        }
    }

    void stop() {
        if (!stopping) {
            stopping = true;
            world.log(() -> name + " is told to stop");
            members.forEach(Member::stop);
        }
    }

    /** As in a rolling deploy, its successor starts first. */
    void replace() {
        if (!stopping) {
            replaced = true;
            start(world);
            stop();
        }
    }

    void exitIfDrained() {
        if (members.stream().allMatch(member -> member.drained)) {
            world.reached.add(Rare.STOPPED);
            world.record(at -> new Event.Stopped(at, name));
            end();
        }
    }

    private void end() {
        gone = true;
        world.nodes.remove(this);
        if (!replaced) {
            world.promise(world.between(50, 600), () -> start(world));
        }
    }

    @Override
    public int carriers() {
        return carriers;
    }

    @Override
    public boolean isParallel() {
        return true;
    }

    @Override
    public void start(Runner runner) {
        take(runner, List.of());
    }

    /** Taking, running and settling are separate steps, so that anything can come between them. */
    private void take(Runner runner, List<Attempt> unsettled) {
        long endedAt = world.stamp();
        after(lag(), () -> {
            unsettled.forEach(handlers::settled);
            long before = engine.report().started();
            if (runner.next()) {
                world.reach(
                        Rare.STINT, world.scenario.instant() && engine.report().started() - before > Kind.BATCH);
                long now = world.stamp();
                // After a success the runner judges the lease by the time at which the handler returned.
                boolean goesOn = unsettled.size() == 1 && unsettled.get(0).isPlainSuccess();
                var taken = new StartRules.Taken(now, goesOn ? endedAt : now);
                after(lag(), () -> take(runner, handlers.run(runner, taken)));
            }
        });
    }

    private int lag() {
        return world.scenario.instant() && world.chance(0.995) ? 0 : world.between(0, 1);
    }

    @Override
    public void tickBy(long due) {
        timer.ringIn(Math.max(0, Math.min(due - clock.millis(), 1_000)));
    }

    private long tick() {
        Engine.Tick tick = engine.tick();
        long untilDue = tick.dueNanos() / Clock.NANOS_PER_MILLI - clock.millis();
        return Math.max(1, Math.min(untilDue, tick.idle() ? 250 : Engine.TICK_MILLIS));
    }

    @Override
    public Executor callbacks() {
        return callback -> after(0, () -> {
            callback.run();
            handlers.settleDecided();
        });
    }

    @Override
    public void stop(String why) {
        world.fail("no worker stops by itself, as in: " + why, null);
    }

    @Override
    public void abort(Throwable cause) {
        world.fail("no worker aborts with " + cause, cause);
    }

    private final class ProcessClock extends Clock {
        @Override
        public long nanos() {
            return (world.now - bornAt) * NANOS_PER_MILLI;
        }

        @Override
        public long wallOffset() {
            return wallOffset;
        }

        @Override
        public Instant instant() {
            return Instant.ofEpochMilli(wallOffset + millis());
        }

        @Override
        public void after(Duration wait, Runnable action) {
            Node.this.after(wait.toMillis(), action);
        }
    }
}
