package dev.sluice.consumer.wiring;

import dev.sluice.consumer.Health.PartitionHealth;
import dev.sluice.consumer.core.Partition;
import dev.sluice.consumer.core.QueueState;
import dev.sluice.consumer.core.Scheduler;
import dev.sluice.consumer.kafka.QueueLink;
import dev.sluice.consumer.kafka.Shared;
import dev.sluice.consumer.observe.Problems;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.kafka.KafkaClientMetrics;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/** A worker's gauges and its Kafka clients' own metrics. They are read when scraped, and removed when it stops. */
final class Gauges implements AutoCloseable {
    private final Shared shared;
    private final List<Meter> meters = new ArrayList<>();
    private final List<KafkaClientMetrics> clients = new ArrayList<>();

    Gauges(Shared shared, List<QueueLink> links, int concurrency) {
        this.shared = shared;
        add("sluice.slots", "Tasks that may run at once", Tags.empty(), () -> concurrency);
        add(
                "sluice.slots.busy",
                "Tasks running",
                Tags.empty(),
                () -> shared.engine().inspect(Scheduler::busySlots));
        for (Problems.Kind kind : Problems.Kind.values()) {
            Tags tags = Tags.of("kind", kind.name().toLowerCase(Locale.ROOT));
            add(
                    "sluice.problems",
                    "Reasons why the worker cannot make progress",
                    tags,
                    () -> shared.problems().count(kind));
        }
        clients.add(new KafkaClientMetrics(shared.producer()));
        for (QueueLink link : links) {
            addQueue(link);
            clients.add(new KafkaClientMetrics(link.member()));
        }
        clients.forEach(client -> client.bindTo(shared.metrics()));
    }

    @Override
    public void close() {
        clients.forEach(KafkaClientMetrics::close);
        meters.forEach(shared.metrics()::remove);
    }

    private void addQueue(QueueLink link) {
        ofState(link, "sluice.buffer.tasks", "Tasks in memory, the running ones included", QueueState::bufferedTasks);
        ofState(link, "sluice.buffer.bytes", "Size of the tasks in memory", QueueState::bufferedBytes);
        ofState(link, "sluice.retrying", "Tasks waiting in place for their next attempt", QueueState::sleeping);
        ofState(link, "sluice.oldest.ready.seconds", "Age of the oldest task that waits for a slot", Gauges::oldestAge);
        ofPartitions(link, "sluice.partitions", "Partitions owned", p -> 1);
        ofPartitions(link, "sluice.partitions.paused", "Partitions not being read", p -> p.paused() ? 1 : 0);
        ofPartitions(link, "sluice.backlog", "Unfinished tasks in the partitions owned", PartitionHealth::backlog);
        ofPartitions(
                link, "sluice.parked.keys", "Keys whose tasks were dropped from memory", PartitionHealth::parkedKeys);
    }

    private static double oldestAge(QueueState queue) {
        long now = System.currentTimeMillis();
        long oldest = queue.partitions().stream()
                .mapToLong(Partition::oldestReady)
                .filter(at -> at > 0)
                .min()
                .orElse(now);
        return Math.max(0, now - oldest) / 1000.0;
    }

    private void ofState(QueueLink link, String name, String description, Function<QueueState, Number> value) {
        add(
                name,
                description,
                Tags.of("queue", link.name()),
                () -> shared.engine().inspect(core -> value.apply(link.state())));
    }

    private void ofPartitions(QueueLink link, String name, String description, ToLongFunction<PartitionHealth> value) {
        add(
                name,
                description,
                Tags.of("queue", link.name()),
                () -> link.partitions().stream().mapToLong(value).sum());
    }

    private void add(String name, String description, Tags tags, Supplier<Number> value) {
        meters.add(
                Gauge.builder(name, value).description(description).tags(tags).register(shared.metrics()));
    }
}
