package dev.sluice.consumer.internal.fetch;

import dev.sluice.common.Fleet;
import dev.sluice.consumer.internal.engine.Router;
import dev.sluice.consumer.internal.schedule.Log;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;

/** Reads one log of each held partition into the core, as far as there is room. Used by its consumer's thread only. */
final class Feed {
    /** Reading through fewer finished records than this is quicker than a seek. */
    static final long WORTH_A_SEEK = 2_000;

    private final Shared shared;
    private final Fleet fleet;
    private final Log log;
    private final Router router;
    private final PollBudget budget;
    private final Consumer<byte[], byte[]> consumer;
    private final Map<TopicPartition, Holding> holdings = new HashMap<>();

    Feed(Shared shared, Fleet fleet, Log log, Router router, Consumer<byte[], byte[]> consumer, PollBudget budget) {
        this.budget = budget;
        this.shared = shared;
        this.fleet = fleet;
        this.log = log;
        this.router = router;
        this.consumer = consumer;
    }

    /** Reads these from now on. The consumer must be assigned them. */
    void follow(Collection<Holding> current) {
        holdings.values().retainAll(new HashSet<>(current));
        for (Holding holding : current) {
            TopicPartition where = TopicWatch.locate(fleet, log, holding.partition.number());
            if (!holdings.containsKey(where)) {
                consumer.seek(where, shared.engine().<Long>inspect(core -> holding.partition.position(log)));
                holdings.put(where, holding);
            }
        }
    }

    /** Those of {@code assigned} that must not be read now. */
    Set<TopicPartition> refused(Set<TopicPartition> assigned) {
        return shared.engine().inspect(core -> {
            Set<TopicPartition> refused = new HashSet<>();
            for (TopicPartition where : assigned) {
                Holding holding = holdings.get(where);
                if (holding == null || holding.doubted || !holding.partition.mayRead(log)) {
                    refused.add(where);
                }
            }
            return refused;
        });
    }

    /** Pauses these and resumes all others. It asks the consumer what is paused, since rebalances change that. */
    static void pauseOnly(Consumer<?, ?> consumer, Set<TopicPartition> wanted) {
        Set<TopicPartition> paused = consumer.paused();
        if (!paused.equals(wanted)) {
            consumer.resume(
                    paused.stream().filter(where -> !wanted.contains(where)).toList());
            consumer.pause(wanted);
        }
    }

    /** Returns whether anything was read. */
    boolean poll(long millis) {
        try {
            var batches = budget.poll(consumer, millis);
            batches.forEach(this::admit);
            return !batches.isEmpty();
        } catch (OffsetOutOfRangeException e) {
            e.offsetOutOfRangePartitions().forEach(this::outOfRange);
            return false;
        }
    }

    private void admit(Batch batch) {
        Holding holding = holdings.get(batch.from());
        if (holding == null) {
            return;
        }
        var jobs = router.deliver(log, batch.records());
        long wanted = shared.engine().call(core -> {
            holding.partition.read(
                    log, jobs, batch.end(), batch.epoch(), shared.clock().millis());
            return holding.partition.position(log);
        });
        if (wanted - batch.end() > WORTH_A_SEEK) {
            consumer.seek(batch.from(), wanted);
        }
    }

    private void outOfRange(TopicPartition where, long offset) {
        Holding holding = holdings.get(where);
        long start = startOf(consumer, where);
        if (holding != null && offset < start) {
            shared.engine().run(core -> holding.partition.skipTo(log, start));
            consumer.seek(where, start);
        } else if (holding != null) {
            holding.doubted = true;
        }
    }

    static long startOf(Consumer<?, ?> consumer, TopicPartition where) {
        return consumer.beginningOffsets(Set.of(where), Duration.ofSeconds(5)).getOrDefault(where, 0L);
    }
}
