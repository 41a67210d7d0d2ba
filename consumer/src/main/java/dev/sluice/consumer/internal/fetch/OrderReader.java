package dev.sluice.consumer.internal.fetch;

import dev.sluice.common.Fleet;
import dev.sluice.common.internal.wire.Control;
import dev.sluice.consumer.internal.control.Controls;
import dev.sluice.consumer.internal.engine.Delivery;
import dev.sluice.consumer.internal.engine.Router;
import dev.sluice.consumer.internal.schedule.QueueState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Follows a fleet's pauses, cancellations and rate shares. The queue is paused until every order that was given before
 * the worker started has been read.
 */
final class OrderReader extends SideReader {
    private static final Duration IDLE = Duration.ofSeconds(5);
    private static final Duration BUSY = Duration.ofMillis(50);

    private final TopicPartition ordersPartition;
    private final QueueState queue;
    private final Controls orders;
    private final Router router;
    private final Outbox state;
    private final @Nullable RateShare rate;
    private final AtomicBoolean cancellationsToApply = new AtomicBoolean();
    private long oldOrdersEnd = -1;
    private volatile boolean caughtUp;

    OrderReader(
            Shared shared,
            Fleet fleet,
            QueueState queue,
            Controls orders,
            Router router,
            Outbox state,
            @Nullable RateShare rate) {
        super(fleet.stateTopic(), shared, ClientSettings.orderReader(shared.clients(), fleet));
        this.ordersPartition = new TopicPartition(fleet.stateTopic(), Control.CONTROLS_PARTITION);
        this.queue = queue;
        this.orders = orders;
        this.router = router;
        this.state = state;
        this.rate = rate;
        TopicPartition demands = new TopicPartition(fleet.stateTopic(), Control.DEMANDS_PARTITION);
        consumer.assign(rate == null ? List.of(ordersPartition) : List.of(ordersPartition, demands));
        if (rate != null) {
            consumer.seekToEnd(List.of(demands));
        }
    }

    boolean isCaughtUp() {
        return caughtUp;
    }

    /** Call when partitions were taken over: their retrying tasks may be among the cancelled. */
    void reapplyCancellations() {
        cancellationsToApply.set(true);
        wake();
    }

    @Override
    void read() {
        if (oldOrdersEnd < 0) {
            oldOrdersEnd = consumer.endOffsets(List.of(ordersPartition), IDLE).getOrDefault(ordersPartition, 0L);
        }
        if (!caughtUp && (oldOrdersEnd == 0 || consumer.position(ordersPartition, IDLE) >= oldOrdersEnd)) {
            caughtUp = true;
            applyPauses();
        }
        if (caughtUp && cancellationsToApply.getAndSet(false)) {
            applyCancellations(orders.cancelledIds());
        }
        if (rate != null) {
            shareRate(rate);
        }
        boolean pausesChanged = false;
        List<String> cancelled = new ArrayList<>();
        for (ConsumerRecord<byte[], byte[]> record : consumer.poll(caughtUp && rate == null ? IDLE : BUSY)) {
            Control order = orders.apply(record);
            if (order instanceof Control.Demand demand && rate != null) {
                rate.hear(demand, shared.clock().millis());
            } else if (order != null) {

                pausesChanged |= order instanceof Control.Pause;
                if (order instanceof Control.Cancel cancel && cancel.at() != null && caughtUp) {
                    cancelled.add(cancel.id());
                }
            }
        }
        applyCancellations(cancelled);
        if (pausesChanged && caughtUp) {
            applyPauses();
        }
    }

    @Override
    protected void cleanUp() {
        if (rate != null) {
            // Unheard, the others would leave its share unused for two seconds.
            say(rate.farewell())
                    .completeOnTimeout(0L, RateShare.ROUND_MILLIS, TimeUnit.MILLISECONDS)
                    .exceptionally(stale -> 0L)
                    .join();
        }
        super.cleanUp();
    }

    private void applyPauses() {
        shared.engine().run(core -> {
            queue.pause(orders.isQueuePaused());
            router.gates().forEach(gates -> gates.refresh(shared.clock().millis()));
        });
    }

    /** Other waiting tasks find out when their turn comes, but a retry could keep its key blocked for long. */
    private void applyCancellations(Collection<String> ids) {
        if (!ids.isEmpty()) {
            Set<Integer> hashes = ids.stream().map(Delivery::hashId).collect(Collectors.toSet());
            shared.engine().canceller().cancelAsOrdered();
            shared.engine()
                    .run(core ->
                            queue.wakeEarly(hashes::contains, shared.clock().millis()));
        }
    }

    private void shareRate(RateShare share) {
        long now = shared.clock().millis();
        if (share.isReportDue(now)) {
            var unused =
                    say(shared.engine().inspect(core -> share.report(queue.bufferedTasks(), queue.readyKeys(), now)));
        }
        share.adjust(now);
    }

    private CompletableFuture<Long> say(Control.Demand demand) {
        long staleAt = shared.clock().millis() + RateShare.ROUND_MILLIS;
        return state.send(
                demand.partition(),
                demand.key(),
                demand.value(),
                List.of(),
                () -> shared.clock().millis() < staleAt);
    }
}
