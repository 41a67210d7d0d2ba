package dev.sluice.acceptance.simulation;

import dev.sluice.consumer.internal.schedule.Log;
import java.util.ArrayList;
import java.util.List;

/** Reads one log of each held partition, as far as the core allows. A poll takes time, in which the room may go. */
final class Feed {
    private final Member member;
    private final World world;
    private final Log log;
    private final Runnable onRead;
    private final List<Holding> refused = new ArrayList<>();
    private boolean polling;

    Feed(Member member, Log log, Runnable onRead) {
        this.member = member;
        this.world = member.node.world;
        this.log = log;
        this.onRead = onRead;
    }

    boolean isPaused() {
        return !refused.isEmpty();
    }

    /** Whether a partition that it paused could be read, and the buffer has run dry. */
    boolean hasOverslept() {
        return !polling
                && member.queue.bufferedTasks() == 0
                && refused.stream().anyMatch(holding -> holding.partition.mayRead(log));
    }

    void poll() {
        if (polling) {
            return;
        }
        refused.clear();
        List<Holding> readable = new ArrayList<>();
        for (Holding holding : member.holdings) {
            if (!holding.partition.mayRead(log)) {
                refused.add(holding);
            } else if (holding.positions.get(log) < holding.shard.end(log)) {
                readable.add(holding);
            }
        }
        world.reach(Rare.READING_REFUSED, isPaused());
        if (!readable.isEmpty() && member.node.isConnected()) {
            Holding holding = world.anyOf(readable);
            Shard.Fetch fetch = holding.shard.fetch(log, holding.positions.get(log), member);
            polling = true;
            member.node.after(world.between(0, 2), () -> deliver(holding, fetch));
        }
    }

    private void deliver(Holding holding, Shard.Fetch fetch) {
        polling = false;
        holding.partition.read(log, fetch.jobs(), fetch.end(), 0, member.node.now());
        boolean seeks = world.chance(0.3);
        holding.positions.put(log, Math.max(fetch.end(), seeks ? holding.partition.position(log) : 0));
        member.recordBuffer();
        onRead.run();
    }
}
