package dev.sluice.consumer.internal.fetch;

import dev.sluice.common.Fleet;
import dev.sluice.consumer.internal.engine.Delivery;
import dev.sluice.consumer.internal.engine.Router;
import dev.sluice.consumer.internal.schedule.Limits;
import dev.sluice.consumer.internal.schedule.Log;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Reads the tasks of parked keys a second time, from wherever the core wants them. Has no consumer until then. */
final class CatchUpReader extends Reader {
    private static final long IDLE_MILLIS = 1_000;
    private static final long BUSY_MILLIS = 10;

    /** One log of one held partition, and where the consumer is in it, or -1. */
    private static final class Sweep {
        final Holding holding;
        final Log log;
        long position = -1;

        Sweep(Holding holding, Log log) {
            this.holding = holding;
            this.log = log;
        }
    }

    private final Fleet fleet;
    private final Router router;
    private final Limits limits;
    private final PollBudget budget;
    private final Assignment assignment;
    private final Map<TopicPartition, Sweep> sweeps = new HashMap<>();
    private List<Holding> followed = List.of();
    private @Nullable Consumer<byte[], byte[]> consumer;

    CatchUpReader(Shared shared, Fleet fleet, Router router, Limits limits, Assignment assignment) {
        super("catch-up", fleet.queue(), shared);
        this.fleet = fleet;
        this.router = router;
        this.limits = limits;
        this.budget = PollBudget.within(limits);
        this.assignment = assignment;
    }

    @Override
    void read() {
        List<Holding> holdings = assignment.holdings();
        if (!shared.engine().inspect(core -> holdings.stream().anyMatch(holding -> holding.partition.wantsRefill()))) {
            rest(IDLE_MILLIS);
            return;
        }
        if (consumer == null) {
            consumer = ClientSettings.catchUpReader(shared.clients(), fleet, limits, budget);
        }
        follow(consumer, holdings);
        if (aim(consumer)) {
            poll(consumer);
        } else {
            rest(BUSY_MILLIS);
        }
    }

    @Override
    protected void cleanUp() {
        if (consumer != null) {
            consumer.close(CloseOptions.timeout(Duration.ZERO));
        }
    }

    private void follow(Consumer<byte[], byte[]> reader, List<Holding> holdings) {
        if (!holdings.equals(followed)) {
            sweeps.clear();
            for (Holding holding : holdings) {
                for (Log log : Log.values()) {
                    sweeps.put(TopicWatch.locate(fleet, log, holding.partition.number()), new Sweep(holding, log));
                }
            }
            reader.assign(sweeps.keySet());
            sweeps.keySet().forEach(where -> reader.seek(where, 0));
            followed = holdings;
        }
    }

    /** Points the consumer at what is wanted, and tells whether anything is. */
    private boolean aim(Consumer<byte[], byte[]> reader) {
        Map<TopicPartition, Long> wanted = shared.engine().inspect(core -> {
            Map<TopicPartition, Long> offsets = new HashMap<>();
            sweeps.forEach((where, sweep) ->
                    offsets.put(where, sweep.holding.partition.nextRefill(sweep.log, sweep.position)));
            return offsets;
        });
        Set<TopicPartition> idle = new HashSet<>();
        sweeps.forEach((where, sweep) -> {
            long offset = wanted.getOrDefault(where, -1L);
            if (offset < 0 || sweep.holding.doubted) {
                idle.add(where);
            } else if (sweep.position < 0 || offset < sweep.position || offset - sweep.position > Feed.WORTH_A_SEEK) {
                reader.seek(where, offset);
                sweep.position = offset;
            }
        });
        Feed.pauseOnly(reader, idle);
        return idle.size() < sweeps.size();
    }

    private void poll(Consumer<byte[], byte[]> reader) {
        try {
            for (Batch batch : budget.poll(reader, BUSY_MILLIS)) {
                Sweep sweep = sweeps.get(batch.from());
                if (sweep != null) {
                    refill(sweep, router.deliver(sweep.log, batch.records()), batch.end());
                }
            }
        } catch (OffsetOutOfRangeException e) {
            e.offsetOutOfRangePartitions().forEach((where, offset) -> {
                Sweep sweep = sweeps.get(where);
                long start = Feed.startOf(reader, where);
                if (sweep != null && offset < start) {
                    refill(sweep, List.of(), start);
                    reader.seek(where, start);
                } else if (sweep != null) {
                    sweep.holding.doubted = true;
                }
            });
        }
    }

    private void refill(Sweep sweep, List<Delivery> jobs, long end) {
        shared.engine()
                .run(core -> sweep.holding.partition.refill(
                        sweep.log, sweep.position, jobs, end, shared.clock().millis()));
        sweep.position = end;
    }
}
