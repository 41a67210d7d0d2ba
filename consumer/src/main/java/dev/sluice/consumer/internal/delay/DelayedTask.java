package dev.sluice.consumer.internal.delay;

import dev.sluice.common.internal.wire.DelayLadder;
import dev.sluice.common.internal.wire.DueOrder;

/**
 * One record of a delay topic.
 *
 * @param retry whether its home is the ready topic, and not the queue
 * @param content its key, headers and payload, which only {@link DelayRecords} reads
 */
@SuppressWarnings("ArrayRecordComponent")
record DelayedTask(int rung, long offset, long timestamp, DueOrder order, boolean retry, byte[] content) {
    /** The objects that hold one in memory. */
    private static final int OVERHEAD = 190;

    boolean isOnLastRung() {
        return DelayLadder.isLastRung(rung, timestamp, order.dueMillis());
    }

    long bytes() {
        return (long) OVERHEAD + content.length;
    }
}
