package dev.sluice.acceptance.simulation;

import dev.sluice.acceptance.history.Event;
import dev.sluice.common.internal.checkpoint.Checkpoint;
import dev.sluice.common.internal.checkpoint.Checkpoint.Held;
import dev.sluice.common.internal.checkpoint.Checkpoint.Span;
import dev.sluice.consumer.internal.schedule.Log;
import dev.sluice.consumer.internal.schedule.Partition;
import dev.sluice.consumer.internal.schedule.QueueState;
import dev.sluice.consumer.internal.schedule.Signals;
import java.util.ArrayList;
import java.util.List;

/** One worker in one queue's group: it takes partitions, reads and commits them, and lets them go. */
final class Member implements Signals {
    private static final int GRACE_MILLIS = 1_000;

    final Node node;
    final Topic topic;
    final QueueState queue;
    final Controls controls;
    final Turnstile turnstile;
    final List<Holding> holdings = new ArrayList<>();
    /** Rises when it is expelled and when it joins again. What it and the group said before no longer counts. */
    int session;

    private final World world;
    private final Commits commits;
    private final CatchUp catchUp;
    private final Alarm reader;
    private final Alarm readyReader;
    private final Feed feed;
    private final Feed readyFeed;
    private final List<Shard> revoked = new ArrayList<>();

    Member(Node node, Topic topic) {
        this.node = node;
        this.topic = topic;
        world = node.world;
        queue = node.core.addQueue(world.scenario.limits(), node.flexibleIsOrdered ? 11 : 12, this);
        controls = new Controls(this);
        turnstile = new Turnstile(this);
        commits = new Commits(this);
        catchUp = new CatchUp(this);
        reader = new Alarm(node, this::read);
        readyReader = new Alarm(node, woken -> readReady());
        feed = new Feed(this, Log.QUEUE, reader::wake);
        readyFeed = new Feed(this, Log.READY, readyReader::wake);
    }

    void join() {
        topic.join(this);
        catchUp.wake();
        wake();
    }

    void wake() {
        reader.wake();
    }

    void recordsArrived(Log log) {
        (log == Log.QUEUE ? reader : readyReader).wake();
    }

    void recordBuffer() {
        world.record(at -> new Event.Buffered(at, node.name, queue.bufferedTasks(), queue.bufferedBytes()));
    }

    void assign(Shard shard) {
        int assignedIn = session;
        node.after(world.between(5, 100), () -> {
            if (session == assignedIn && !node.stopping) {
                Checkpoint checkpoint = shard.stored();
                survey(shard, checkpoint);
                hold(shard, checkpoint);
            }
        });
    }

    void revoke(Shard shard) {
        if (!revoked.contains(shard)) {
            revoked.add(shard);
            wake();
        }
    }

    void stop() {
        holdings.forEach(this::close);
        wake();
    }

    void expel() {
        session++;
        revoked.clear();
        topic.remove(this);
    }

    void noticeExpulsion() {
        world.reach(Rare.SESSION_LOST, !holdings.isEmpty());
        List.copyOf(holdings).forEach(this::drop);
        session++;
        join();
    }

    /** As when it doubts a log: it takes the partition over from itself, beside what is still running. */
    void reload(Holding holding) {
        Checkpoint known = holding.partition.checkpoint(true, node.wallOffset);
        if (holding.partition.isBusy()) {
            node.giveUp();
        }
        drop(holding);
        hold(holding.shard, known);
    }

    @Override
    public void roomFreed() {
        wake();
    }

    @Override
    public void refillWanted() {
        catchUp.wake();
    }

    @Override
    public void commitWanted() {
        wake();
    }

    @Override
    public void missed(Partition partition, Log log, long from, long to, long count) {
        world.reached.add(Rare.MISSED);
        world.require(world.scenario.compacts(), "only deleted tasks are reported as missed");
    }

    private void read(boolean woken) {
        boolean hurried = false;
        for (Holding holding : holdings) {
            Partition partition = holding.partition;
            world.require(
                    woken || commits.isInFlight() || !partition.needsCommit(), "the reader is woken for a commit");
            world.reach(Rare.PARKED, partition.parkedKeys() > 0);
            world.reach(Rare.PARKED_AT_A_GATE, partition.parkedKeys() > 0 && queue.gated() > queue.bufferedTasks());
            world.reach(Rare.LEASE_RAN_OUT, holding.last != null && !queue.isLeased(node.now()) && !node.isWell());
            hurried |= partition.hurriesCommits(node.now()) || holding.isLeaving();
        }
        world.require(woken || !feed.hasOverslept(), "the reader is woken when there is room");
        world.reach(Rare.PAUSED_WITH_TASKS_READY, topic.pauses > 0 && controls.paused && queue.readyKeys() > 0);
        world.reach(Rare.PARKING_FULL, queue.isParkingFull());
        drain();
        commits.sendIfDue();
        feed.poll();
        node.exitIfDrained();
        reader.rest(hurried ? Commits.HURRIED_MILLIS : feed.isPaused() ? 50 : 100);
    }

    private void readReady() {
        readyFeed.poll();
        readyReader.rest(readyFeed.isPaused() ? 10 : 1_000);
    }

    private void drain() {
        List<Holding> drained = new ArrayList<>();
        for (Holding holding : holdings) {
            if (revoked.contains(holding.shard) && topic.counts(this)) {
                close(holding);
            }
            if (node.now() >= holding.cancelAt) {
                node.pool.cancel(holding.partition);
            }
            if (holding.isLeaving() && (!holding.partition.isBusy() || node.now() - GRACE_MILLIS >= holding.cancelAt)) {
                drained.add(holding);
            }
        }
        if (!drained.isEmpty() && !commits.isInFlight()) {
            if (drained.stream().anyMatch(holding -> holding.partition.isBusy())) {
                world.reached.add(Rare.DRAIN_TIMED_OUT);
                drained.forEach(holding -> node.pool.cancel(holding.partition));
                node.giveUp();
            }
            commits.release(drained, worked -> drained.forEach(holding -> released(holding, worked)));
        }
    }

    private void released(Holding holding, boolean committed) {
        if (holding.partition.isDropped()) {
            return;
        }
        world.reached.add(committed ? Rare.GRACEFUL_RELEASE : Rare.FAILED_RELEASE);
        if (!committed) {
            node.giveUp();
        }
        drop(holding);
        if (revoked.remove(holding.shard)) {
            topic.released(holding.shard);
        }
    }

    private void hold(Shard shard, Checkpoint from) {
        world.log(() -> node.name + " takes " + shard.id + " from " + from);
        world.progressAt = world.now;
        world.reach(Rare.ASSIGNED_BESIDE_ORPHAN, node.pool.isRunningFrom(shard));
        Partition partition = node.core.assign(queue, shard.number, from, node.now(), node.wallOffset);
        holdings.add(new Holding(shard, partition, world.now));
        controls.applyCancellations();
        wake();
        readyReader.wake();
    }

    private void close(Holding holding) {
        if (!holding.isLeaving()) {
            holding.cancelAt = node.now() + world.scenario.drainMillis();
            world.reach(Rare.CLOSED_WITH_GATED_KEYS, queue.gated() > 0);
            node.core.close(holding.partition, node.now());
            turnstile.closed(holding.partition);
        }
    }

    private void drop(Holding holding) {
        world.log(() -> node.name + " drops " + holding.shard.id);
        holdings.remove(holding);
        node.core.drop(holding.partition, node.now());
        turnstile.closed(holding.partition);
        node.pool.cancel(holding.partition);
        node.pool.forwards.abandon(holding.partition);
        wake();
    }

    /** Notes what is rare about a checkpoint, and whom it is about to blame. */
    private void survey(Shard shard, Checkpoint checkpoint) {
        world.reach(Rare.INHERITED_RANGES, checkpoint.queueRanges().size() > 1);
        for (Held held : checkpoint.held()) {
            Span first = held.spans().get(0);
            world.reach(Rare.INHERITED_ATTEMPTS, held.failures() > 0);
            world.reach(
                    Rare.INHERITED_BOTH_LOGS_IN_A_LANE,
                    held.spans().stream().anyMatch(span -> span.ready() != first.ready()));
            world.reach(
                    Rare.INHERITED_UNDER_OTHER_ORDERING, shard.committer.flexibleIsOrdered != node.flexibleIsOrdered);
            Entry suspect = shard.entryAt(first.ready() ? Log.READY : Log.QUEUE, first.from());
            if (suspect != null
                    && held.noted()
                    && held.strikes() > 0
                    && !checkpoint.summary().clean()) {
                blame(suspect, shard);
            }
        }
    }

    private void blame(Entry suspect, Shard shard) {
        Entry killer = shard.committer.killer;
        boolean heldToTheEnd = shard.committer.members.stream()
                .flatMap(member -> member.holdings.stream())
                .anyMatch(holding -> holding.shard == shard && holding.last != null);
        world.require(
                killer == null || killer == suspect || !heldToTheEnd || shard.committer.hadFault,
                "a suspect is not blamed for another task's kill");
        suspect.mishaps += killer == suspect ? 0 : 1;
    }
}
