package dev.sluice.bench;

import static dev.sluice.common.client.Clients.await;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.bench.systems.Setup;
import dev.sluice.bench.workload.Job;
import dev.sluice.bench.workload.Jobs;
import dev.sluice.bench.workload.Workload;
import dev.sluice.common.KafkaConnection;
import dev.sluice.common.client.Clients;
import dev.sluice.common.topics.Topics;
import dev.sluice.common.wire.TaskHeaders;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;

/** Puts a run's topic, tasks and group in place. A task that fails to arrive fails the run's own count. */
@SuppressWarnings("FutureReturnValueIgnored")
final class Stage implements AutoCloseable {
    private final Clients clients;
    private final Admin admin;
    private final Topics topics;
    private final boolean headers;
    /** Kept for every live run, so that only the first finds it cold. */
    private final Producer<byte[], byte[]> live;

    Stage(KafkaConnection kafka, boolean headers) {
        this.clients = new Clients(kafka);
        this.admin = clients.connectAdmin();
        this.topics = new Topics(admin);
        this.headers = headers;
        this.live = clients.producer("live", Map.of("linger.ms", 0), Map.of());
    }

    void create(String topic) {
        topics.ensureQueue(topic, Workload.PARTITIONS);
    }

    void fill(String topic, Jobs jobs) {
        try (var producer = clients.producer("fill", Map.of("linger.ms", 100, "batch.size", 64 << 10), Map.of())) {
            jobs.forEachRemaining(job -> producer.send(record(topic, job)));
        }
    }

    void sendNow(String topic, Job job) {
        live.send(record(topic, job.sentNow()));
    }

    /** Publishes at the live rate, however fast the tasks are taken. */
    void trickle(String topic, Jobs jobs) {
        for (long due = System.nanoTime(); jobs.hasNext(); due += 1_000_000_000L / Workload.LIVE_TASKS_PER_SECOND) {
            LockSupport.parkNanos(due - System.nanoTime());
            sendNow(topic, jobs.next());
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

    long count(String topic) {
        return topics.endOffsets(Topics.partitionsOf(topics.describe(topic).orElseThrow())).values().stream()
                .reduce(0L, Long::sum);
    }

    void deleteAllBut(String kept) {
        List<String> doomed = await("list topics", admin.listTopics().names()).stream()
                .filter(topic -> !topic.equals(kept))
                .toList();
        await("delete topics", admin.deleteTopics(doomed).all());
    }

    @Override
    public void close() {
        live.close();
        admin.close();
    }

    private ProducerRecord<byte[], byte[]> record(String topic, Job job) {
        var record = new ProducerRecord<>(topic, job.orderingKey().getBytes(UTF_8), job.toJson());
        if (headers) {
            record.headers()
                    .add(TaskHeaders.of(TaskHeaders.VERSION, TaskHeaders.CURRENT_VERSION))
                    .add(TaskHeaders.of(TaskHeaders.ID, "0".repeat(16) + job.index()))
                    .add(TaskHeaders.of(TaskHeaders.TYPE, "job"));
        }
        return record;
    }
}
