package dev.sluice.consumer.internal.commit;

import dev.sluice.consumer.internal.schedule.QueueReport;

/** Chooses the partitions whose waiting keys a worker has the memory for. The others are restored later. */
final class Inheritance {
    /** So few cost nothing to speak of, and never keep a partition waiting. */
    static final int FEW_KEYS = 100;

    private long room;
    private boolean empty;
    private boolean passedOver;

    Inheritance(QueueReport held) {
        room = held.parkingRoom();
        empty = held.partitions().stream().allMatch(partition -> partition.parkedKeys() <= FEW_KEYS);
    }

    /** Ask in the order in which the partitions have waited. One always fits by itself, as it did in its last owner. */
    boolean admits(long keys) {
        if (keys > FEW_KEYS && (passedOver || (keys > room && !empty))) {
            passedOver = true;
            return false;
        }
        room -= keys;
        empty &= keys <= FEW_KEYS;
        return true;
    }
}
