package dev.sluice.acceptance.simulation;

import java.util.function.LongSupplier;

/** A thread of a worker that does one round, rests for as long as that says, and can be woken. */
final class Alarm {
    private final Node node;
    private final LongSupplier round;
    private long ringsAt = Long.MAX_VALUE;
    private long setting;

    /** @param round returns how many milliseconds to rest */
    Alarm(Node node, LongSupplier round) {
        this.node = node;
        this.round = round;
    }

    void wake() {
        ringIn(node.world.between(0, 1));
    }

    void ringIn(long millis) {
        if (node.world.now + millis < ringsAt) {
            ringsAt = node.world.now + millis;
            long mine = ++setting;
            node.after(millis, () -> {
                if (setting == mine) {
                    ringsAt = Long.MAX_VALUE;
                    ringIn(round.getAsLong());
                }
            });
        }
    }
}
