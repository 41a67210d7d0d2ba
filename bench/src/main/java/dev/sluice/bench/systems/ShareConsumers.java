package dev.sluice.bench.systems;

import dev.sluice.bench.workload.Tally;
import dev.sluice.bench.workload.Workload;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import org.apache.kafka.clients.consumer.AcknowledgeType;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.clients.consumer.ShareConsumer;

/**
 * Kafka's share consumer, which keeps no order and has no backoff. One consumer must settle a whole poll before its
 * next, so several feed one pool.
 */
final class ShareConsumers {
    private final Tally tally;
    private final Semaphore slots;
    private final Executor threads = Threads.unbounded();

    private ShareConsumers(Tally tally, int concurrency) {
        this.tally = tally;
        this.slots = new Semaphore(concurrency);
    }

    static AutoCloseable consume(Setup setup, Tally tally) {
        Workload workload = setup.workload();
        Map<String, Object> settings = setup.fetchSettings();
        int consumers = setup.busyConsumers();
        if (workload.waits()) {
            // Each straggler holds up one consumer.
            consumers = workload == Workload.STRAGGLER ? 48 : Workload.PARTITIONS;
            settings.put("max.poll.records", Math.max(250, workload.concurrency() / 2));
        }
        settings.put("share.acknowledgement.mode", workload.fails() ? "explicit" : "implicit");
        ShareConsumers pool = new ShareConsumers(tally, workload.concurrency());
        return new Loops(consumers, tally, open -> {
            try (var consumer = new KafkaShareConsumer<byte[], byte[]>(settings)) {
                consumer.subscribe(List.of(setup.topic()));
                while (open.getAsBoolean()) {
                    pool.run(workload, consumer, consumer.poll(Duration.ofMillis(100)));
                }
            }
        });
    }

    private void run(
            Workload workload, ShareConsumer<byte[], byte[]> consumer, ConsumerRecords<byte[], byte[]> records) {
        if (!workload.waits()) {
            records.forEach(record -> tally.handle(record.value()));
            return;
        }
        List<CompletableFuture<AcknowledgeType>> outcomes = new ArrayList<>(records.count());
        for (ConsumerRecord<byte[], byte[]> record : records) {
            slots.acquireUninterruptibly();
            outcomes.add(CompletableFuture.supplyAsync(() -> attempt(record), threads));
        }
        Iterator<CompletableFuture<AcknowledgeType>> outcome = outcomes.iterator();
        for (ConsumerRecord<byte[], byte[]> record : records) {
            AcknowledgeType verdict = outcome.next().join();
            if (workload.fails()) {
                consumer.acknowledge(record, verdict);
            }
        }
    }

    private AcknowledgeType attempt(ConsumerRecord<byte[], byte[]> record) {
        try {
            tally.handle(record.value());
            return AcknowledgeType.ACCEPT;
        } catch (Tally.PlannedFailure e) {
            return AcknowledgeType.RELEASE;
        } finally {
            slots.release();
        }
    }
}
