package dev.sluice.acceptance.simulation;

import dev.sluice.acceptance.history.Event;
import dev.sluice.acceptance.simulation.Entry.Loaded;
import dev.sluice.common.DeadReason;
import dev.sluice.consumer.internal.schedule.Log;
import dev.sluice.consumer.internal.schedule.Partition;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;

/**
 * A worker's writes of dead letters and retries. The history has such an attempt end only when the write is
 * acknowledged or given up, because no commit knows of its outcome before that.
 */
final class Forwards {
    private record Letter(Loaded job, Shard shard, Runnable ended, Runnable write, LongFunction<Event> arrival) {}

    private final Node node;
    private final World world;
    private final List<Letter> unacknowledged = new ArrayList<>();

    Forwards(Node node) {
        this.node = node;
        this.world = node.world;
    }

    void deadLetter(Loaded job, Shard shard, DeadReason reason, Runnable ended) {
        Runnable write = () -> {
            if (world.chance(0.6)) {
                world.reached.add(Rare.REDRIVEN);
                world.promise(world.between(0, 500), () -> shard.append(Log.READY, job.entry.redriven()));
            }
        };
        send(new Letter(job, shard, ended, write, at -> new Event.DeadLettered(at, job.entry.number, reason)));
    }

    void delay(Loaded job, Shard shard, int attempts, int wait, Runnable ended) {
        Runnable write = () -> {
            world.reached.add(Rare.RETRY_MOVED);
            world.promise(wait, () -> shard.append(Log.READY, job.entry.retryAfter(attempts)));
        };
        send(new Letter(job, shard, ended, write, at -> new Event.Moved(at, job.entry.number)));
    }

    void abandon(Partition partition) {
        for (Letter letter : List.copyOf(unacknowledged)) {
            if (letter.job.partition() == partition) {
                unacknowledged.remove(letter);
                letter.ended.run();
            }
        }
    }

    private void send(Letter letter) {
        if (node.core.forward(letter.job, node.now())) {
            unacknowledged.add(letter);
            node.after(world.between(1, 5), () -> write(letter));
        } else {
            letter.ended.run();
        }
    }

    private void write(Letter letter) {
        if (letter.job.partition().isDropped()) {
            return;
        }
        if (node.isConnected() && !world.isTroubled()) {
            letter.write.run();
            node.after(world.between(1, 30), () -> acknowledged(letter));
            return;
        }
        world.reached.add(Rare.FORWARD_FAILED);
        if (node.isConnected() && world.chance(0.5)) {
            world.reached.add(Rare.FORWARD_DUPLICATED);
            letter.write.run();
        }
        node.after(world.between(100, 1_000), () -> write(letter));
    }

    private void acknowledged(Letter letter) {
        if (unacknowledged.remove(letter)) {
            letter.ended.run();
            if (letter.shard.owner != null && letter.shard.owner.node == node) {
                world.record(letter.arrival);
            }
        }
        node.core.forwarded(letter.job, node.now());
    }
}
