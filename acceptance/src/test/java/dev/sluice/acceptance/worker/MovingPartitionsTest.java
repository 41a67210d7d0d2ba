package dev.sluice.acceptance.worker;

import static dev.sluice.acceptance.worker.HeldTasks.LONG;
import static dev.sluice.acceptance.worker.HeldTasks.awaitOwning;
import static dev.sluice.acceptance.worker.HeldTasks.stop;
import static dev.sluice.acceptance.worker.TestQueue.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.sluice.acceptance.worker.HeldTasks.Start;
import dev.sluice.admin.FleetStatus;
import dev.sluice.admin.WorkerStatus;
import dev.sluice.common.KafkaConnection;
import dev.sluice.common.internal.checkpoint.CheckpointCodec;
import dev.sluice.common.internal.checkpoint.CommitNote;
import dev.sluice.common.internal.log.Handovers;
import dev.sluice.common.internal.wire.Control;
import dev.sluice.common.internal.wire.HandoverRecord;
import dev.sluice.common.internal.wire.TaskHeaders;
import dev.sluice.consumer.CancelReason;
import dev.sluice.consumer.Handler;
import dev.sluice.consumer.Health;
import dev.sluice.consumer.Verdict;
import dev.sluice.consumer.Worker;
import dev.sluice.testkit.KafkaExtension;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.consumer.RangeAssignor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tasks that are running when their partition moves. */
@ExtendWith(KafkaExtension.class)
class MovingPartitionsTest {
    /** Longer than a new owner waits for a silent worker. */
    private static final Duration PATIENCE = Duration.ofSeconds(13);

    @ParameterizedTest
    @ValueSource(strings = {"classic", "eager", "consumer"})
    @Execution(CONCURRENT)
    void aSlowTaskEndsWhereItRunsWhenAWorkerJoinsAndOnlyItsKeyWaits(String protocol, KafkaConnection kafka) {
        try (var tasks = new HeldTasks(using(protocol, kafka), 2)) {
            tasks.start("old");
            sendSlowAndNext(tasks, 2);
            int moved = awaitOwning(tasks.start("new"), 1);

            assertThat(tasks.runOn(moved, "other")).isEqualTo("new");
            await().during(PATIENCE)
                    .atMost(LONG)
                    .failFast(() -> tasks.starts.size() > 3)
                    .until(() -> true);
            tasks.release();
            tasks.queue.awaitEmpty();

            assertThat(tasks.cancelled).isEmpty();
            assertThat(tasks.starts)
                    .containsExactlyInAnyOrder(
                            new Start("old", "slow0", 1),
                            new Start("old", "slow1", 1),
                            new Start("new", "other", 1),
                            new Start("new", "next" + moved, 1),
                            new Start("old", "next" + (1 - moved), 1));
            awaitErased(tasks.queue);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    @Execution(CONCURRENT)
    void aStoppingWorkerLeavesAtOnceAndShowsAsFinishingItsTask(String protocol, KafkaConnection kafka) {
        try (var tasks = new HeldTasks(using(protocol, kafka), 1)) {
            TestQueue queue = tasks.queue;
            Worker old = queue.start(tasks.worker("old").metrics(queue.metrics));
            sendSlowAndNext(tasks, 1);
            String name = queue.sluice.status(queue.fleet).members().get(0).name();
            var stopping = stop(old);

            FleetStatus alone =
                    soon().until(() -> queue.sluice.status(queue.fleet), s -> s.workers() == 0 && s.running() == 1);
            assertThat(alone.ready()).isEqualTo(1);
            assertThat(alone.leaving()).containsExactly(new WorkerStatus(name, 0, List.of(), 1));
            tasks.start("new");
            assertThat(tasks.runOn(0, "other")).isEqualTo("new");
            FleetStatus shared =
                    soon().until(() -> queue.sluice.status(queue.fleet), s -> s.workers() == 1 && s.backlog() == 2);
            assertThat(shared.running()).isEqualTo(1);
            assertThat(shared.partitions().get(0).finishing()).isEqualTo(Map.of(name, 1L));
            assertThat(shared.members().get(0).running()).isZero();
            assertThat(queue.gauge("sluice.finishing")).isEqualTo(1);
            await().during(PATIENCE)
                    .atMost(LONG)
                    .failFast(() -> !old.health().problems().isEmpty())
                    .until(() -> true);
            Health health = old.health();
            assertThat(List.of(health.live(), health.ready())).containsExactly(true, false);
            assertThat(health.busySlots()).isEqualTo(1);
            assertThat(stopping).isNotDone();

            tasks.release();
            stopping.join();
            queue.awaitEmpty();
            assertThat(tasks.cancelled).isEmpty();
            assertThat(tasks.starts)
                    .containsExactly(
                            new Start("old", "slow0", 1), new Start("new", "other", 1), new Start("new", "next0", 1));
            assertThat(queue.sluice.status(queue.fleet).leaving()).isEmpty();
        }
    }

    @Test
    @Execution(CONCURRENT)
    void retriesAndDeathsOnTheFormerOwnerCount(KafkaConnection kafka) {
        Duration wait = Duration.ofSeconds(3);
        Map<String, Instant> failedAt = new ConcurrentHashMap<>();
        Map<String, Duration> waited = new ConcurrentHashMap<>();
        Handler<String> ending = (value, task) -> {
            if (value.equals("slow-dead")) {
                throw Verdict.reject("no");
            } else if (value.startsWith("slow") && failedAt.putIfAbsent(value, Instant.now()) == null) {
                throw Verdict.retryAfter(wait, "later");
            } else if (value.startsWith("slow")) {
                waited.put(value, Duration.between(failedAt.get(value), Instant.now()));
            }
        };
        try (var tasks = new HeldTasks(kafka, 1, ending)) {
            Worker old = tasks.start("old");
            tasks.queue.send("a", "slow-ordered");
            tasks.queue.send("a", "after-retry");
            tasks.queue.send(null, "slow-unordered");
            tasks.queue.send("b", "slow-dead");
            tasks.queue.send("b", "after-death");
            tasks.awaitStarts(3);
            var stopping = stop(old);
            awaitOwning(tasks.start("new"), 1);
            tasks.release();
            stopping.join();
            tasks.queue.awaitEmpty();

            assertThat(tasks.starts.stream().skip(3))
                    .containsExactlyInAnyOrder(
                            new Start("new", "after-death", 1),
                            new Start("new", "slow-ordered", 2),
                            new Start("new", "after-retry", 1),
                            new Start("new", "slow-unordered", 2))
                    .containsSubsequence(new Start("new", "slow-ordered", 2), new Start("new", "after-retry", 1));
            assertThat(waited.values()).hasSize(2).allMatch(time -> time.compareTo(wait.minusMillis(50)) >= 0);
            assertThat(tasks.queue.deadLetters()).extracting(TestQueue::value).containsExactly("slow-dead");
        }
    }

    @Test
    @Execution(CONCURRENT)
    void aTaskOutlastsASecondMoveOfItsPartition(KafkaConnection kafka) {
        try (var tasks = new HeldTasks(kafka, 1)) {
            Worker first = tasks.start("first");
            sendSlowAndNext(tasks, 1);
            var stopping = stop(first);
            Worker second = tasks.start("second");
            tasks.runOn(0, "slow-too");
            var stoppingToo = stop(second);
            tasks.start("third");
            tasks.runOn(0, "other");
            soon().until(() ->
                    tasks.queue.sluice.status(tasks.queue.fleet).leaving().size() == 2);
            tasks.release();
            CompletableFuture.allOf(stopping, stoppingToo).join();
            tasks.queue.awaitEmpty();

            assertThat(tasks.starts)
                    .containsExactly(
                            new Start("first", "slow0", 1),
                            new Start("second", "slow-too", 1),
                            new Start("third", "other", 1),
                            new Start("third", "next0", 1));
            awaitErased(tasks.queue);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    @Execution(CONCURRENT)
    void aWorkerThatGetsThePartitionBackGoesOnWithItsTask(String protocol, KafkaConnection kafka) {
        try (var tasks = new HeldTasks(using(protocol, kafka), 2)) {
            TestQueue queue = tasks.queue;
            Worker steady = tasks.start("steady");
            sendSlowAndNext(tasks, 2);
            Worker visitor = tasks.start("visitor");
            int moved = awaitOwning(visitor, 1);
            soon().untilAsserted(
                            () -> assertThat(queue.sluice.status(queue.fleet).members())
                                    .extracting(WorkerStatus::running)
                                    .containsExactly(2L, 0L));
            visitor.close();
            awaitOwning(steady, 2);
            tasks.runOn(moved, "other");
            assertThat(tasks.starts).hasSize(3);
            tasks.release();
            queue.awaitEmpty();

            assertThat(tasks.cancelled).isEmpty();
            assertThat(tasks.starts)
                    .extracting(Start::value)
                    .containsExactlyInAnyOrder("slow0", "slow1", "other", "next0", "next1");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    @Execution(CONCURRENT)
    void aLoneWorkerThatStopsAfterASlowTaskLeavesTheQueueEmpty(String protocol, KafkaConnection kafka) {
        try (var tasks = new HeldTasks(using(protocol, kafka), 2)) {
            Worker worker = tasks.start("lone");
            tasks.runOn(0, "slow0");
            tasks.runOn(1, "slow1");
            var stopping = stop(worker);
            tasks.release();
            stopping.join();

            assertThat(tasks.queue.sluice.isEmpty(tasks.queue.fleet)).isTrue();
            assertThat(tasks.queue.sluice.status(tasks.queue.fleet).backlog()).isZero();
            tasks.start("next");
            tasks.runOn(0, "other");
            awaitErased(tasks.queue);
            assertThat(tasks.starts).hasSize(3);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    @Execution(CONCURRENT)
    void aStaticMembersSuccessorStartsWhileItFinishes(String protocol, KafkaConnection kafka) {
        try (var tasks = new HeldTasks(using(protocol, kafka).with("group.instance.id", "only"), 1)) {
            Worker old = tasks.start("old");
            sendSlowAndNext(tasks, 1);
            var stopping = stop(old);
            soon().until(() -> tasks.queue.sluice.status(tasks.queue.fleet).workers() == 0);
            tasks.start("new");
            tasks.runOn(0, "other");
            tasks.release();
            stopping.join();
            tasks.queue.awaitEmpty();

            assertThat(tasks.cancelled).isEmpty();
            assertThat(tasks.starts)
                    .containsExactly(
                            new Start("old", "slow0", 1), new Start("new", "other", 1), new Start("new", "next0", 1));
        }
    }

    @Test
    @Execution(CONCURRENT)
    void aTaskIsCancelledByItsIdOnTheFormerOwner(KafkaConnection kafka) {
        try (var tasks = new HeldTasks(kafka, 1)) {
            TestQueue queue = tasks.queue;
            Worker old = tasks.start("old");
            var slow = new ProducerRecord<>(queue.name, TestQueue.bytes("k"), TestQueue.bytes("slow"));
            slow.headers().add(TaskHeaders.ID, TestQueue.bytes("unwanted"));
            queue.send(List.of(slow));
            queue.send("k", "next");
            tasks.awaitStarts(1);
            var stopping = stop(old);
            awaitOwning(tasks.start("new"), 1);

            queue.sluice.cancel(queue.fleet, "unwanted");
            soon().until(() -> tasks.cancelled.get("slow") == CancelReason.CANCELLED);
            assertThat(tasks.starts).hasSize(1);
            tasks.release();
            stopping.join();
            queue.awaitEmpty();

            assertThat(tasks.starts).containsExactly(new Start("old", "slow", 1), new Start("new", "next", 1));
        }
    }

    @Test
    @Execution(CONCURRENT)
    void stopsThatGiveUpOnATaskAreNoCrashes(KafkaConnection kafka) {
        try (var tasks = new HeldTasks(kafka, 1)) {
            tasks.queue.send("k", "slow");
            for (int stops = 1; stops <= 5; stops++) {
                Worker worker = tasks.queue.start(tasks.worker("brief").drainTimeout(Duration.ZERO));
                tasks.awaitStarts(stops);
                worker.close();
                skipTheWaitForSilence(tasks.queue);
            }
            tasks.release();
            tasks.start("last");
            tasks.queue.awaitEmpty();

            assertThat(tasks.starts).hasSize(6).allMatch(start -> start.attempt() == 1);
            assertThat(tasks.queue.deadLetters()).isEmpty();
        }
    }

    /** Writes at once the probes that the next owner would spread over ten seconds. */
    private static void skipTheWaitForSilence(TestQueue queue) {
        var note =
                (CommitNote.Inline) CheckpointCodec.noteOf(queue.committed(0)).orElseThrow();
        assertThat(note.summary().clean()).isTrue();
        var probe = new HandoverRecord.Probe(0, note.checkpoint().handovers());
        queue.send(Collections.nCopies(
                Handovers.FATAL_PROBES,
                new ProducerRecord<>(
                        queue.fleet.stateTopic(), Control.CONTROLS_PARTITION, probe.key(), probe.value())));
    }

    private static KafkaConnection using(String protocol, KafkaConnection kafka) {
        return protocol.equals("eager")
                ? kafka.with("partition.assignment.strategy", RangeAssignor.class.getName())
                : kafka.with("group.protocol", protocol);
    }

    /** Returns once each partition has a slow task running, and another of that key behind it. */
    private static void sendSlowAndNext(HeldTasks tasks, int partitions) {
        for (int partition = 0; partition < partitions; partition++) {
            tasks.queue.sendTo(partition, "k" + partition, "slow" + partition);
            tasks.queue.sendTo(partition, "k" + partition, "next" + partition);
        }
        tasks.awaitStarts(partitions);
    }

    private static void awaitErased(TestQueue queue) {
        soon().pollInterval(Duration.ofMillis(200)).untilAsserted(() -> {
            Map<String, HandoverRecord> latest = new HashMap<>();
            for (var record : queue.read(queue.fleet.stateTopic())) {
                HandoverRecord.parse(record.key(), record.value())
                        .filter(parsed -> !(parsed instanceof HandoverRecord.Probe))
                        .ifPresent(parsed -> latest.put(new String(record.key(), UTF_8), parsed));
            }
            assertThat(latest.values()).isNotEmpty().allMatch(HandoverRecord.Erased.class::isInstance);
        });
    }
}
