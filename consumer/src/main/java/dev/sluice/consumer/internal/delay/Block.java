package dev.sluice.consumer.internal.delay;

import dev.sluice.common.internal.wire.DueOrder;
import org.jspecify.annotations.Nullable;

/** A short stretch of a rung with tasks that wait to go home. It is what is read again when memory could not hold them. */
final class Block {
    final int rung;
    final long from;
    long to;
    /** What it takes to read it. */
    long bytes;
    /** Whether more tasks may join it. */
    boolean open = true;

    int waiting;
    /** How many of those are in memory. */
    int held;
    /** The earliest of the others. */
    @Nullable
    DueOrder firstDropped;

    Block(int rung, long from) {
        this.rung = rung;
        this.from = from;
    }

    boolean isFinished() {
        return held == 0 && firstDropped == null;
    }
}
