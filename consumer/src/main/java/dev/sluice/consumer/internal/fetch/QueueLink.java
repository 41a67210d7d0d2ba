package dev.sluice.consumer.internal.fetch;

import dev.sluice.common.Fleet;
import dev.sluice.consumer.Health;
import dev.sluice.consumer.Health.PartitionHealth;
import dev.sluice.consumer.internal.control.Controls;
import dev.sluice.consumer.internal.delay.DelayMover;
import dev.sluice.consumer.internal.engine.Destinations;
import dev.sluice.consumer.internal.engine.Router;
import dev.sluice.consumer.internal.engine.TypeGates;
import dev.sluice.consumer.internal.schedule.Limits;
import dev.sluice.consumer.internal.schedule.Log;
import dev.sluice.consumer.internal.schedule.Partition;
import dev.sluice.consumer.internal.schedule.QueueState;
import dev.sluice.consumer.internal.schedule.Signals;
import dev.sluice.consumer.internal.threads.Service;
import io.micrometer.core.instrument.Counter;
import java.time.Duration;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.kafka.clients.consumer.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Everything that ties one queue to Kafka, put together. */
public final class QueueLink implements Signals, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(QueueLink.class);

    private final Shared shared;
    private final Fleet fleet;
    private final QueueState state;
    private final Counter missed;
    private final TopicWatch watch;
    private final Outboxes outboxes;
    private final Assignment assignment;

    private final QueueReader reader;
    private final ReadyReader readyReader;
    private final CatchUpReader catchUp;
    private final OrderReader orderReader;
    private final Controls orders = new Controls();
    private final Router router;
    private final @Nullable RateShare rate;

    public QueueLink(
            Shared shared, Fleet fleet, Limits limits, Flow flow, BiFunction<Destinations, Controls, Router> routing) {
        this.shared = shared;
        this.fleet = fleet;

        missed = Counter.builder("sluice.tasks.missed")
                .description("Offsets that were deleted from the log before their tasks had finished")
                .tag("queue", fleet.queue())
                .register(shared.metrics());
        watch = new TopicWatch(shared, fleet, this::owned, orders);
        outboxes = new Outboxes(shared, fleet, watch::askForRepair);
        router = routing.apply(outboxes, orders);
        rate = Double.isInfinite(flow.rate()) ? null : new RateShare(fleet.queue(), flow.rate());
        state = shared.engine().call(core -> {
            QueueState queue = core.addQueue(limits, router.orderingFingerprint(), this);
            queue.rank(flow.priority(), flow.weight());
            queue.throttle(rate);
            queue.pause(true);
            return queue;
        });
        assignment = new Assignment(shared, fleet, state, watch);
        // The first with a consumer, and the one that takes every setting: if one is refused, nothing needs closing.
        reader = new QueueReader(
                shared, fleet, router, limits, state, assignment, outboxes.state, this::holdingsChanged);
        orderReader = new OrderReader(shared, fleet, state, orders, router, outboxes.state, rate);
        readyReader = new ReadyReader(shared, fleet, router, limits, assignment);
        catchUp = new CatchUpReader(shared, fleet, router, limits, assignment);
    }

    public void start(DelayMover delays) {
        reader.subscribe(delays);
        services().forEach(Service::start);
    }

    /** Stops intake. The queue's member then drains, commits and leaves by itself. */
    public void drain() {
        reader.drain();
    }

    /** Waits for what {@link #drain} began. */
    public void awaitDrained() throws InterruptedException {
        reader.join(shared.drainTimeout().plusMillis(Drain.GRACE_MILLIS).plus(QueueReader.LAST_COMMIT.multipliedBy(5)));
    }

    /** Ends its threads, with no further commit of tasks. */
    @Override
    public void close() {
        services().forEach(Service::stop);
        watch.interrupt();
        try {
            for (Service service : services()) {
                if (!service.join(Duration.ofSeconds(3))) {
                    service.interrupt();
                    service.join(Duration.ofSeconds(3));
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        outboxes.close();
    }

    public String name() {
        return fleet.queue();
    }

    /** Use under the engine's lock. */
    public QueueState state() {
        return state;
    }

    /** For its metrics only. */
    public Consumer<?, ?> member() {
        return reader.consumer();
    }

    public double retentionSeconds() {
        return watch.retentionSeconds();
    }

    public boolean isLeased() {
        return shared.engine().inspect(core -> state.isLeased(shared.clock().millis()));
    }

    public boolean hasJoined() {
        return reader.hasJoined() && orderReader.isCaughtUp();
    }

    public Health.PollLoop pollLoop() {
        return reader.pollLoop();
    }

    public Controls orders() {
        return orders;
    }

    /** The attempts a second that this worker may start, or NaN with no limit. */
    public double rateShare() {
        return rate == null ? Double.NaN : rate.share();
    }

    public long openBreakers() {
        return shared.engine()
                .inspect(core -> router.gates().stream()
                        .mapToLong(TypeGates::openBreakers)
                        .sum());
    }

    public List<PartitionHealth> partitions() {
        return shared.engine()
                .inspect(core -> state.partitions().stream()
                        .map(p -> new PartitionHealth(
                                fleet.queue(),
                                p.number(),
                                backlogOf(p),
                                p.pauseReason(shared.clock().millis()),
                                p.parkedKeys()))
                        .toList());
    }

    @Override
    public void roomFreed() {
        reader.wake();
    }

    @Override
    public void refillWanted() {
        catchUp.wake();
    }

    @Override
    public void commitWanted() {
        reader.wake();
    }

    @Override
    public void missed(Partition partition, Log log, long from, long to, long count) {
        if (log == Log.READY && !state.isLeased(shared.clock().millis())) {
            // This worker has been away, and its successor has finished those tasks and trimmed the topic.
            return;
        }
        missed.increment((double) count);
        LOG.error(
                "up to {} unfinished tasks at offsets {} to {} of {} were deleted by retention, compaction or deleteRecords",
                count,
                from,
                to - 1,
                TopicWatch.locate(fleet, log, partition.number()));
    }

    private void holdingsChanged() {
        readyReader.wake();
        catchUp.wake();
        orderReader.reapplyCancellations();
    }

    private long backlogOf(Partition partition) {
        long backlog = partition.unfinished();
        for (Log log : Log.values()) {
            backlog += Math.max(0, watch.end(log, partition.number()) - partition.high(log));
        }
        return backlog;
    }

    private List<Integer> owned() {
        return assignment.holdings().stream()
                .map(holding -> holding.partition.number())
                .toList();
    }

    private List<Service> services() {
        return List.of(reader, readyReader, catchUp, orderReader, watch);
    }
}
