package dev.sluice.consumer.internal.fetch;

import static java.util.Objects.requireNonNull;

import dev.sluice.common.internal.client.Clients;
import dev.sluice.consumer.internal.commit.OwnedPartition;
import dev.sluice.consumer.internal.commit.TopicIds;
import dev.sluice.consumer.internal.engine.QueueDoor.ClaimedLog;
import dev.sluice.consumer.internal.observe.Problems;
import dev.sluice.consumer.internal.schedule.Limits;
import dev.sluice.consumer.internal.schedule.Log;
import dev.sluice.consumer.internal.threads.Clock;
import dev.sluice.consumer.internal.threads.Supervisor;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** Reads the tasks of parked keys a second time, from wherever the core wants them. Has no consumer until then. */
public final class CatchUpReader extends SharedReader {
    private static final long IDLE_MILLIS = 5_000;
    private static final long BUSY_MILLIS = 10;

    /** One log of one owned partition, and where the consumer is in it. */
    private static final class Sweep {
        final QueueSource queue;
        final OwnedPartition partition;
        final ClaimedLog log;
        long position = -1;

        Sweep(QueueSource queue, OwnedPartition partition, ClaimedLog log) {
            this.queue = queue;
            this.partition = partition;
            this.log = log;
        }
    }

    /** The queues that may have parked keys which want their tasks back. */
    private final Set<QueueSource> wanting = ConcurrentHashMap.newKeySet();

    private final Map<TopicPartition, Sweep> sweeps = new HashMap<>();

    public CatchUpReader(Clients clients, Limits limits, Clock clock, Problems problems, Supervisor supervisor) {
        super("catch-up", () -> ClientSettings.catchUpReader(clients, limits), clock, problems, supervisor);
    }

    /** Has it look at the queue's parked keys. Any thread may call it, and also must when its partitions change. */
    public void lookAt(QueueSource queue) {
        wanting.add(queue);
        endRest();
    }

    @Override
    protected void read() {
        for (var entry : List.copyOf(sweeps.entrySet())) {
            if (!entry.getValue().queue.owned().get().contains(entry.getValue().partition)) {
                forget(entry.getKey());
                sweeps.remove(entry.getKey());
            }
        }
        Set<TopicPartition> wanted = new HashSet<>();
        for (QueueSource queue : List.copyOf(wanting)) {
            // Out first, so that a signal which comes meanwhile is not lost.
            wanting.remove(queue);
            if (aim(queue, wanted)) {
                wanting.add(queue);
            }
        }
        if (wanted.isEmpty()) {
            rest(wanting.isEmpty() ? IDLE_MILLIS : BUSY_MILLIS);
            return;
        }
        Set<TopicPartition> idle = new HashSet<>(sweeps.keySet());
        idle.removeAll(wanted);
        for (Batch batch : poll(idle, BUSY_MILLIS)) {
            refill(requireNonNull(sweeps.get(batch.from())), batch.records(), batch.end());
        }
    }

    @Override
    protected void outOfRange(TopicPartition partition, long offset, long start) {
        Sweep sweep = requireNonNull(sweeps.get(partition));
        if (offset < start) {
            refill(sweep, List.of(), start);
        } else {
            sweep.partition.doubt();
        }
        seek(partition, start);
    }

    /** Points the consumer at what the queue wants now, and tells whether it will want anything. */
    private boolean aim(QueueSource queue, Set<TopicPartition> wanted) {
        Map<ClaimedLog, Long> positions = new HashMap<>();
        sweeps.values().stream()
                .filter(sweep -> sweep.queue.equals(queue))
                .forEach(sweep -> positions.put(sweep.log, sweep.position));
        Map<ClaimedLog, Long> offsets = queue.door().refillsWanted(positions);
        for (OwnedPartition partition : queue.owned().get()) {
            for (Log log : Log.values()) {
                ClaimedLog claimed = new ClaimedLog(partition.claim(), log);
                long offset = offsets.getOrDefault(claimed, -1L);
                if (offset >= 0 && !partition.isDoubted()) {
                    TopicPartition where = TopicIds.locate(queue.fleet(), log, partition.number());
                    Sweep sweep = sweeps.compute(
                            where,
                            (key, old) -> old != null && old.partition == partition
                                    ? old
                                    : new Sweep(queue, partition, claimed));
                    if (sweep.position < 0 || offset < sweep.position || offset - sweep.position > Feed.WORTH_A_SEEK) {
                        seek(where, offset);
                        sweep.position = offset;
                    }
                    wanted.add(where);
                }
            }
        }
        return !offsets.isEmpty();
    }

    private static void refill(Sweep sweep, List<ConsumerRecord<byte[], byte[]>> records, long end) {
        sweep.queue.door().refill(sweep.log, sweep.position, records, end);
        sweep.position = end;
    }
}
