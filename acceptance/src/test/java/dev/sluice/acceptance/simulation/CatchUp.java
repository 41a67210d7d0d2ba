package dev.sluice.acceptance.simulation;

import dev.sluice.consumer.internal.schedule.Log;
import java.util.ArrayList;
import java.util.List;

/** Reads the tasks of parked keys again. Like the real reader, it sleeps long unless it is told of them. */
final class CatchUp {
    private static final int IDLE_MILLIS = 1_000;
    private static final int BUSY_MILLIS = 10;
    private static final int WORTH_A_SEEK = 10;

    private record Aim(Holding holding, Log log) {}

    private final Member member;
    private final Node node;
    private final World world;
    private final Alarm alarm;

    private boolean idle;
    private boolean polling;
    private long progressAt;
    private int pollsWithoutProgress;

    CatchUp(Member member) {
        this.member = member;
        this.node = member.node;
        this.world = node.world;
        this.alarm = new Alarm(node, this::step);
    }

    void wake() {
        alarm.wake();
    }

    private void step(boolean woken) {
        if (polling) {
            return;
        }
        boolean wanted = member.holdings.stream().anyMatch(holding -> holding.partition.wantsRefill());
        world.require(woken || !idle || !wanted, "the catch-up reader is woken for a parked key");
        idle = !wanted;
        List<Aim> aims = wanted ? aim() : List.of();
        world.reach(Rare.REFILL_WAITED_FOR_ROOM, wanted && aims.isEmpty());
        if (aims.isEmpty() || !node.isConnected()) {
            alarm.rest(idle ? IDLE_MILLIS : BUSY_MILLIS);
        } else {
            poll(world.anyOf(aims));
        }
    }

    private List<Aim> aim() {
        List<Aim> aims = new ArrayList<>();
        for (Holding holding : member.holdings) {
            for (Log log : Log.values()) {
                long position = holding.sweeps.get(log);
                long offset = holding.partition.nextRefill(log, position);
                if (offset >= 0) {
                    if (position < 0 || offset < position || offset - position > WORTH_A_SEEK) {
                        holding.sweeps.put(log, offset);
                    }
                    aims.add(new Aim(holding, log));
                }
            }
        }
        return aims;
    }

    private void poll(Aim aim) {
        pollsWithoutProgress = progressAt == world.progressAt ? pollsWithoutProgress + 1 : 0;
        progressAt = world.progressAt;
        world.require(pollsWithoutProgress < 10 * world.tasksMade, "parking and refilling do not chase each other");
        Holding holding = aim.holding();
        long start = holding.sweeps.get(aim.log());
        Shard.Fetch fetch = holding.shard.fetch(aim.log(), start, member);
        polling = true;
        node.after(world.between(1, 3), () -> {
            polling = false;
            int before = member.queue.bufferedTasks();
            holding.partition.refill(aim.log(), start, fetch.jobs(), fetch.end(), node.now());
            holding.sweeps.put(aim.log(), fetch.end());
            world.reach(
                    aim.log() == Log.QUEUE ? Rare.REFILLED_FROM_QUEUE : Rare.REFILLED_FROM_READY,
                    member.queue.bufferedTasks() > before);
            member.recordBuffer();
            alarm.wake();
        });
    }
}
