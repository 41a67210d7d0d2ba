package dev.sluice.consumer.internal.fetch;

import dev.sluice.common.Fleet;
import dev.sluice.common.SluiceException;
import dev.sluice.common.internal.checkpoint.Checkpoint;
import dev.sluice.common.internal.client.KafkaErrors;
import dev.sluice.consumer.CancelReason;
import dev.sluice.consumer.internal.observe.Problems;
import dev.sluice.consumer.internal.schedule.Log;
import dev.sluice.consumer.internal.schedule.Partition;
import dev.sluice.consumer.internal.schedule.QueueState;
import dev.sluice.consumer.internal.threads.Threads;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.stream.Collectors;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * The partitions that the group has given this worker: those it holds, and those still being restored on another
 * thread. Only the queue's reader thread changes it.
 */
final class Assignment implements AutoCloseable {
    private static final long RETRY_MILLIS = 500;

    /** A partition to restore. Compared by identity, so that a result for an earlier assignment is not used. */
    private static final class Claim {
        /** What this worker knew before it came to doubt the logs. Null to ask the group. */
        final @Nullable Checkpoint known;

        Claim(@Nullable Checkpoint known) {
            this.known = known;
        }
    }

    private record Restored(int number, Claim claim, Checkpoint checkpoint, TopicWatch.Identity topics) {}

    private final Shared shared;
    private final Fleet fleet;
    private final QueueState queue;
    private final TopicWatch watch;
    private final ExecutorService restoring;
    private final Problems.Source problem;
    private final Map<Integer, Claim> claims = new HashMap<>();
    private final Map<Integer, Holding> held = new TreeMap<>();

    private volatile List<Holding> holdings = List.of();
    private @Nullable CompletableFuture<List<Restored>> restore;
    private long notBefore;

    Assignment(Shared shared, Fleet fleet, QueueState queue, TopicWatch watch) {
        this.shared = shared;
        this.fleet = fleet;
        this.queue = queue;
        this.watch = watch;
        this.restoring = Threads.onDemand("sluice-restore-" + fleet.queue(), 1);
        this.problem = shared.problems().source(Problems.Kind.READ);
    }

    /** Any thread may ask. The list is replaced, never changed. */
    List<Holding> holdings() {
        return holdings;
    }

    boolean isRestoring() {
        return !claims.isEmpty();
    }

    void claim(Collection<Integer> numbers) {
        numbers.stream()
                .filter(number -> !held.containsKey(number))
                .forEach(number -> claims.put(number, new Claim(null)));
    }

    /** Forgets the partitions, and cancels whatever of theirs still runs. */
    void drop(Collection<Integer> numbers, CancelReason reason) {
        claims.keySet().removeAll(numbers);
        Set<Partition> gone = holdings.stream()
                .map(holding -> holding.partition)
                .filter(partition -> numbers.contains(partition.number()))
                .collect(Collectors.toSet());
        shared.engine()
                .run(core -> gone.forEach(
                        partition -> core.drop(partition, shared.clock().millis())));
        shared.engine().canceller().cancel(gone::contains, reason);
        held.keySet().removeAll(numbers);
        holdings = List.copyOf(held.values());
    }

    /** Takes on what has been restored, and starts restoring what is new or in doubt. */
    void advance() {
        TopicWatch.Identity topics = watch.identity();
        for (Holding holding : holdings) {
            if (holding.doubted || isReplaced(holding.topics, topics)) {
                int number = holding.partition.number();
                Checkpoint known = shared.engine()
                        .call(core -> holding.partition.checkpoint(
                                true, shared.clock().wallOffset()));
                drop(List.of(number), CancelReason.REVOKED);
                claims.put(number, new Claim(known));
            }
        }
        if (restore != null && restore.isDone()) {
            CompletableFuture<List<Restored>> done = restore;
            restore = null;
            adopt(done);
        }
        if (claims.isEmpty()) {
            problem.clear();
        } else if (restore == null && shared.clock().millis() >= notBefore) {
            Map<Integer, Claim> batch = Map.copyOf(claims);
            restore = CompletableFuture.supplyAsync(() -> restore(batch), restoring);
        }
    }

    @Override
    public void close() {
        restoring.shutdownNow();
    }

    private static boolean isReplaced(TopicWatch.Identity was, TopicWatch.Identity now) {
        return now.at() > was.at()
                && (now.of(Log.QUEUE) != was.of(Log.QUEUE) || now.of(Log.READY) != was.of(Log.READY));
    }

    private List<Restored> restore(Map<Integer, Claim> batch) {
        TopicWatch.Identity topics = watch.look();
        try (Restorer restorer = new Restorer(shared, fleet, topics, batch.keySet())) {
            return batch.entrySet().stream()
                    .map(entry -> {
                        int number = entry.getKey();
                        Checkpoint known = entry.getValue().known;
                        Checkpoint from = known == null ? restorer.restore(number) : restorer.verify(number, known);
                        return new Restored(number, entry.getValue(), from, topics);
                    })
                    .toList();
        }
    }

    private void adopt(CompletableFuture<List<Restored>> done) {
        try {
            for (Restored restored : done.join()) {
                if (claims.remove(restored.number(), restored.claim())) {
                    Partition partition = shared.engine()
                            .call(core -> core.assign(
                                    queue,
                                    restored.number(),
                                    restored.checkpoint(),
                                    shared.clock().millis(),
                                    shared.clock().wallOffset()));
                    held.put(restored.number(), new Holding(partition, restored.topics()));
                }
            }
            holdings = List.copyOf(held.values());
            watch.wake();
        } catch (CompletionException e) {
            if (!(e.getCause() instanceof SluiceException || e.getCause() instanceof KafkaException)) {
                throw e;
            }
            notBefore = shared.clock().millis() + RETRY_MILLIS;
            String why = e.getCause() instanceof SluiceException ours ? ours.getMessage() : KafkaErrors.describe(e);
            problem.report(
                    "cannot take over partitions " + claims.keySet() + " of queue " + fleet.queue() + ": " + why);
        }
    }
}
