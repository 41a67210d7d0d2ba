package dev.sluice.consumer.internal.fetch;

import dev.sluice.common.Fleet;
import dev.sluice.common.internal.wire.DelayLadder;
import dev.sluice.common.internal.wire.Origin;
import dev.sluice.common.internal.wire.TaskHeaders;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.header.Header;

/**
 * Moves tasks down a fleet's {@link DelayLadder}, and off it when they are due: a retry to the ready topic, a delayed
 * task to the queue. It holds only the head of each rung in memory, and commits only what has reached its next home.
 */
final class DelayMover extends Reader implements ConsumerRebalanceListener {
    /** Long enough for a rebalance that waits out a killed member. */
    static final Duration LAST_COMMIT = Duration.ofSeconds(15);

    private static final long IDLE_MILLIS = 500;
    private static final long BUSY_MILLIS = 20;
    private static final long POLL_BYTES = 4 << 20;
    private static final Duration COMMIT_TIMEOUT = Duration.ofSeconds(2);
    /** Under the newer group protocol, offsets expire counting from their last commit. */
    private static final long RECOMMIT_MILLIS = 600_000;
    /** A task that its home refuses for this long goes back on the ladder, so that those behind it can move. */
    private static final long GIVE_WAY_MILLIS = 3_000;

    private static final long COME_BACK_MILLIS = 32_000;

    private final Fleet fleet;
    private final PollBudget budget = new PollBudget(POLL_BYTES);
    private final Member member;
    private final Consumer<byte[], byte[]> consumer;
    private final Outboxes outboxes;
    private final Map<TopicPartition, Rung> rungs = new HashMap<>();
    private long recommitAt;
    private volatile long giveUpAt = Long.MAX_VALUE;

    /** Moves the tasks of {@code fleet}, in a worker of {@code own}. */
    DelayMover(Shared shared, Fleet fleet, Fleet own, Outboxes outboxes) {
        super("move", fleet.delayTopic(), shared);
        this.fleet = fleet;
        this.member = ClientSettings.delayReader(shared.clients(), fleet, own, budget);
        this.consumer = member.consumer();
        this.outboxes = outboxes;
    }

    void subscribe() {
        member.subscribe(fleet.delayTopic(), this);
    }

    /** Moves nothing more. The thread ends once what it has moved is committed. */
    void drain() {
        giveUpAt = shared.clock().millis() + LAST_COMMIT.toMillis();
    }

    @Override
    void failed() {
        member.doubt();
    }

    @Override
    void read() {
        boolean draining = giveUpAt != Long.MAX_VALUE;
        if (draining
                && (rungs.values().stream().noneMatch(Rung::awaitsCommit)
                        || shared.clock().millis() >= giveUpAt)) {
            stop();
            return;
        }
        member.replaceIfSpent();
        Feed.pauseOnly(consumer, full());
        for (Batch batch : budget.poll(consumer, draining ? BUSY_MILLIS : patience())) {
            rungs.computeIfAbsent(batch.from(), where -> new Rung()).add(batch, System.currentTimeMillis());
        }
        if (!draining) {
            long now = System.currentTimeMillis();
            rungs.values().forEach(rung -> rung.release(now, record -> move(rung, record, now)));
        }
        commit(rungs.values(), BUSY_MILLIS);
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {}

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        try {
            if (!isStopped()) {
                commit(
                        partitions.stream()
                                .map(rungs::get)
                                .filter(Objects::nonNull)
                                .toList(),
                        LAST_COMMIT.toMillis());
            }
        } finally {
            onPartitionsLost(partitions);
        }
    }

    @Override
    public void onPartitionsLost(Collection<TopicPartition> partitions) {
        partitions.stream().map(rungs::remove).filter(Objects::nonNull).forEach(rung -> rung.owned = false);
    }

    @Override
    protected void cleanUp() {
        rungs.values().forEach(rung -> rung.owned = false);
        consumer.close(CloseOptions.timeout(COMMIT_TIMEOUT));
    }

    private long patience() {
        long now = System.currentTimeMillis();
        return rungs.values().stream()
                .mapToLong(rung -> rung.awaitsCommit() ? BUSY_MILLIS : Math.max(0, rung.nextRelease() - now))
                .reduce(IDLE_MILLIS, Math::min);
    }

    private Set<TopicPartition> full() {
        return rungs.entrySet().stream()
                .filter(rung -> rung.getValue().isFull())
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
    }

    private CompletableFuture<?> move(Rung rung, ConsumerRecord<byte[], byte[]> record, long now) {
        List<Header> headers = List.of(record.headers().toArray());
        long remaining = Rung.dueOf(record) - now;
        if (remaining > 0) {
            return climb(rung, record, headers, remaining);
        }
        long giveWayAt = shared.clock().millis() + GIVE_WAY_MILLIS;
        BooleanSupplier wanted = () -> rung.owned && shared.clock().millis() < giveWayAt;
        Origin origin = Origin.parse(TaskHeaders.text(record.headers(), TaskHeaders.ORIGIN));
        CompletableFuture<Long> arrival = origin == null
                ? outboxes.queue.send(null, record.key(), record.value(), headers, wanted)
                : outboxes.ready.send(origin.partition(), record.key(), record.value(), headers, wanted);
        return arrival.exceptionallyCompose(unwanted -> {
            List<Header> later = new ArrayList<>(headers);
            later.removeIf(header -> header.key().equals(TaskHeaders.DUE));
            later.add(TaskHeaders.of(TaskHeaders.DUE, Instant.now().plusMillis(COME_BACK_MILLIS)));
            return climb(rung, record, later, COME_BACK_MILLIS);
        });
    }

    private CompletableFuture<Long> climb(
            Rung from, ConsumerRecord<byte[], byte[]> record, List<Header> headers, long remaining) {
        return outboxes.delay.send(
                DelayLadder.rungFor(remaining), record.key(), record.value(), headers, () -> from.owned);
    }

    /** Commits every rung that can be, after giving the moves of {@code awaited} some time to be acknowledged. */
    private void commit(Collection<Rung> awaited, long millis) {
        long deadline = shared.clock().millis() + millis;
        awaited.forEach(
                rung -> rung.awaitMoves(Math.max(0, deadline - shared.clock().millis())));

        boolean all = shared.clock().millis() >= recommitAt;
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        rungs.forEach((where, rung) -> {
            long offset = rung.toCommit(all);
            if (offset >= 0) {
                offsets.put(where, new OffsetAndMetadata(offset));
            }
        });
        if (offsets.isEmpty()) {
            return;
        }
        try {
            consumer.commitSync(offsets, COMMIT_TIMEOUT);
            offsets.forEach(
                    (where, commit) -> Objects.requireNonNull(rungs.get(where)).committed(commit.offset()));
            recommitAt = all ? shared.clock().millis() + RECOMMIT_MILLIS : recommitAt;
        } catch (RebalanceInProgressException e) {
            // Tried again after the next poll.
        }
    }
}
