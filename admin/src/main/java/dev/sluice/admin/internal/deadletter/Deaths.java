package dev.sluice.admin.internal.deadletter;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.common.internal.wire.TaskHeaders;
import java.util.UUID;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;

/**
 * Recognises twins: the records of one death, written again by a worker that crashed before it could commit. Keeps a
 * 122-bit digest of each death in an open-addressed table, since a million boxed keys would not fit a small heap.
 */
final class Deaths {
    private long[] slots = new long[1024];
    private int size;

    /** The same for twins. The time of publishing tells apart tasks that had one offset in a queue made twice. */
    static UUID idOf(ConsumerRecord<byte[], byte[]> record) {
        Headers headers = record.headers();
        String origin = TaskHeaders.text(headers, TaskHeaders.ORIGIN);
        String death = origin == null
                ? record.partition() + ":" + record.offset()
                : origin
                        + '\n'
                        + TaskHeaders.count(headers, TaskHeaders.REDRIVES)
                        + '\n'
                        + TaskHeaders.text(headers, TaskHeaders.PUBLISHED)
                        + '\n'
                        + TaskHeaders.text(headers, TaskHeaders.ID);
        return UUID.nameUUIDFromBytes(death.getBytes(UTF_8));
    }

    /** Returns whether this is the first time. */
    boolean add(UUID death) {
        if (size >= slots.length / 8 * 3) {
            long[] old = slots;
            slots = new long[old.length * 2];
            for (int i = 0; i < old.length; i += 2) {
                if (old[i] != 0) {
                    put(old[i], old[i + 1]);
                }
            }
        }
        boolean added = put(death.getMostSignificantBits(), death.getLeastSignificantBits());
        size += added ? 1 : 0;
        return added;
    }

    int size() {
        return size;
    }

    /** Zero marks a free slot. A UUID's high half holds its version, so it is never zero. */
    private boolean put(long high, long low) {
        int mask = slots.length - 2;
        for (int i = (int) low & mask; ; i = (i + 2) & mask) {
            if (slots[i] == 0) {
                slots[i] = high;
                slots[i + 1] = low;
                return true;
            }
            if (slots[i] == high && slots[i + 1] == low) {
                return false;
            }
        }
    }
}
