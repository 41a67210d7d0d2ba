package dev.sluice.bench;

import static dev.sluice.common.internal.client.Clients.await;

import dev.sluice.bench.systems.Bare;
import dev.sluice.bench.systems.Setup;
import dev.sluice.bench.systems.Sluice;
import dev.sluice.bench.workload.Job;
import dev.sluice.bench.workload.Jobs;
import dev.sluice.bench.workload.Workload;
import dev.sluice.common.KafkaConnection;
import dev.sluice.common.internal.client.Clients;
import dev.sluice.common.internal.topics.Topics;
import dev.sluice.producer.Publisher;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.config.ConfigResource;

/** Puts a run's topic, tasks and group in place. A task that fails to arrive fails the run's own count. */
@SuppressWarnings("FutureReturnValueIgnored")
final class Stage implements AutoCloseable {
    private final Clients clients;
    private final Admin admin;
    private final Topics topics;
    /** Kept for every live run, so that only the first finds it cold. */
    private final Producer<byte[], byte[]> live;
    /** The queues of the last run. */
    private List<String> kept = List.of();

    Stage(KafkaConnection kafka) {
        this.clients = new Clients(kafka);
        this.admin = clients.connectAdmin();
        this.topics = new Topics(clients, admin);
        this.live = clients.producer("live", Map.of("linger.ms", 0), Map.of());
    }

    boolean isUnused() {
        return kept.isEmpty();
    }

    /** Leaves the run's queues as the only topics. Returns whether they are new, and not those of the last run. */
    boolean clearFor(Setup setup) {
        boolean fresh = !kept.equals(setup.topics());
        kept = setup.topics();
        List<String> doomed = await("list topics", admin.listTopics().names()).stream()
                .filter(topic -> !kept.contains(topic))
                .toList();
        await("delete topics", admin.deleteTopics(doomed).all());
        // Creating a topic is mostly waiting, so many are created at once.
        kept.stream()
                .map(topic -> CompletableFuture.runAsync(
                        () -> create(topic, setup.variant().partitions()), job -> new Thread(job).start()))
                .toList()
                .forEach(CompletableFuture::join);
        return fresh;
    }

    void create(String topic, int partitions) {
        topics.ensureQueue(topic, partitions);
    }

    void fill(Setup setup, int tasks) {
        Jobs jobs = setup.jobs(tasks);
        if (setup.variant().published()) {
            var asTask = Sluice.tasks(setup);
            try (Publisher publisher = Sluice.publisher(setup)) {
                jobs.forEachRemaining(job -> publisher.publish(asTask.apply(job)));
            }
            return;
        }
        var records = Bare.records(setup);
        Map<String, Object> settings = Map.of(
                "linger.ms",
                100,
                "batch.size",
                64 << 10,
                "compression.type",
                setup.variant().compression());
        try (var producer = clients.producer("fill", settings, Map.of())) {
            jobs.forEachRemaining(job -> producer.send(records.apply(job)));
        }
    }

    void sendNow(Setup setup, Job job) {
        live.send(Bare.records(setup).apply(job.sentNow()));
    }

    /** Publishes at the live rate, however fast the tasks are taken. */
    void trickle(Setup setup, Jobs jobs) {
        var records = Bare.records(setup);
        for (long due = System.nanoTime(); jobs.hasNext(); due += 1_000_000_000L / Workload.LIVE_TASKS_PER_SECOND) {
            LockSupport.parkNanos(due - System.nanoTime());
            live.send(records.apply(jobs.next().sentNow()));
        }
        live.flush();
    }

    /** A share group's starting point is a setting on the broker. */
    void shareFromTheStart(Setup setup) {
        var earliest =
                new AlterConfigOp(new ConfigEntry("share.auto.offset.reset", "earliest"), AlterConfigOp.OpType.SET);
        var group = new ConfigResource(ConfigResource.Type.GROUP, setup.group());
        await(
                "set up the share group",
                admin.incrementalAlterConfigs(Map.of(group, List.of(earliest))).all());
    }

    long count(Setup setup) {
        var partitions = setup.topics().stream()
                .flatMap(topic -> Topics.partitionsOf(topics.describe(topic).orElseThrow()).stream())
                .toList();
        return topics.endOffsets(partitions).values().stream().reduce(0L, Long::sum);
    }

    @Override
    public void close() {
        live.close();
        admin.close();
    }
}
