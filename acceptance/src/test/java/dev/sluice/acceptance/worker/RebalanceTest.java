package dev.sluice.acceptance.worker;

import static dev.sluice.acceptance.worker.TestQueue.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.sluice.common.KafkaConnection;
import dev.sluice.common.internal.client.Clients;
import dev.sluice.consumer.CancelReason;
import dev.sluice.consumer.Handler;
import dev.sluice.consumer.Verdict;
import dev.sluice.consumer.Worker;
import dev.sluice.testkit.KafkaExtension;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.admin.MemberToRemove;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.common.GroupState;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;

@ExtendWith(KafkaExtension.class)
class RebalanceTest {
    @Test
    void workersComingAndGoingWhilePausedRepeatNothingAndKeepOrder(KafkaConnection kafka) {
        try (var queue = new TestQueue(kafka, 6)) {
            queue.sendNumbered(20_000, i -> "k" + i % 300);
            var runs = new Runs();
            var slow = new AtomicBoolean(true);
            Handler<String> handler = runs.recording((value, task) -> {
                if (value.endsWith("13") && task.attempt() < 3) {
                    throw Verdict.retry("again");
                }
                if (slow.get()) {
                    Thread.sleep(30);
                }
            });
            Worker leaving = queue.start(small(kafka).handle(queue.text, handler));
            soon().until(() -> runs.count() > 0);
            for (int round = 0; round < 2; round++) {
                Worker joining = queue.start(small(kafka).handle(queue.text, handler));
                soon().until(() -> joining.health().busySlots() > 0);
                leaving.close();
                leaving = joining;
            }
            slow.set(false);
            queue.awaitEmpty();

            runs.assertEachOnceInKeyOrder(20_000);
        }
    }

    @Test
    void aStopFinishesWhatRunsAndLeavesWhatWasFetchedForTheNextOwner(KafkaConnection kafka) {
        try (var queue = new TestQueue(kafka, 2)) {
            queue.sendNumbered(100, i -> "k" + i);
            var runs = new Runs();
            var gate = new CountDownLatch(1);
            Worker first = queue.start(
                    queue.worker().concurrency(3).handle(queue.text, runs.recording((value, task) -> gate.await())));
            soon().until(() -> first.health().busySlots() == 3
                    && first.health().bufferedTasks() == 100
                    && first.health().ready());

            var closing = CompletableFuture.runAsync(first::close);
            soon().until(() -> !first.health().ready());
            gate.countDown();
            closing.join();
            assertThat(runs.count()).isEqualTo(3);

            queue.start(queue.worker().handle(queue.text, runs.recording()));
            queue.awaitEmpty();
            runs.assertEachOnceInKeyOrder(100);
        }
    }

    @Test
    @Execution(CONCURRENT)
    void aRebalanceThatWaitsForAnotherMemberNeitherStallsNorSpoilsAStop(KafkaConnection kafka) {
        try (var queue = new TestQueue(kafka, 6)) {
            var gate = new CountDownLatch(1);
            var runs = new Runs();
            Worker worker = queue.start(queue.worker().handle(queue.text, runs.recording((value, task) -> {
                if (value.equals("1")) {
                    gate.await();
                }
            })));
            CompletableFuture<Void> closing;
            try (var laggard = plainMember(queue)) {
                soon().pollInSameThread().until(() -> {
                    laggard.poll(Duration.ofMillis(20));
                    return laggard.assignment().size() == 3
                            && worker.health().partitions().size() == 3;
                });
                // The laggard polls no more, so this one's rebalance waits for it.
                queue.start(Worker.builder(kafka).handle(queue.text, runs.recording()));
                soon().until(() -> stateOf(queue) == GroupState.PREPARING_REBALANCE);

                // Longer than a lease, during all of which the worker's commits are refused.
                await().during(Duration.ofSeconds(9))
                        .atMost(Duration.ofSeconds(15))
                        .until(() -> worker.health().partitions().stream().allMatch(p -> p.paused() == null));
                int partition = worker.health().partitions().get(0).partition();
                queue.sendTo(partition, "k", "0");
                queue.sendTo(partition, "k", "1");
                soon().until(() -> runs.count() == 1 && worker.health().busySlots() == 1);
                closing = CompletableFuture.runAsync(worker::close);
                await().during(Duration.ofSeconds(6)).until(() -> !closing.isDone());
            }
            soon().until(() -> worker.health().partitions().isEmpty());
            gate.countDown();
            closing.join();
            queue.awaitEmpty();

            runs.assertEachOnceInKeyOrder(2);
            assertThat(queue.counter("sluice.tasks", "outcome", "interrupted")).isZero();
        }
    }

    @Test
    void aTaskThatOutlastsTheDrainIsCancelledAndSpendsNoAttempt(KafkaConnection kafka) {
        try (var queue = new TestQueue(kafka, 1)) {
            queue.send("k", "0");
            var reason = new CompletableFuture<CancelReason>();
            Worker first = queue.start(queue.worker()
                    .drainTimeout(Duration.ofMillis(50))
                    .handle(queue.text, (value, task) -> {
                        task.onCancel(reason::complete);
                        try {
                            new CountDownLatch(1).await();
                        } catch (InterruptedException e) {
                            // Returning from here must not count as success.
                            Thread.currentThread().interrupt();
                        }
                    }));
            soon().until(() -> first.health().busySlots() == 1);
            first.close();

            Queue<Integer> attempts = new ConcurrentLinkedQueue<>();
            queue.start(queue.worker().handle(queue.text, (value, task) -> attempts.add(task.attempt())));
            queue.awaitEmpty();
            assertThat(reason).isCompletedWithValue(CancelReason.SHUTDOWN);
            assertThat(attempts).containsExactly(1);
        }
    }

    @Test
    @Execution(CONCURRENT)
    void aHandlerThatEndsAfterItsPartitionWasLostLeavesTheNewOwnersCommitAlone(KafkaConnection kafka) {
        try (var queue = new TestQueue(kafka, 2)) {
            queue.sendTo(0, "a", "0");
            queue.sendTo(1, "b", "1");
            var gate = new Semaphore(0);
            Queue<CancelReason> reasons = new ConcurrentLinkedQueue<>();
            Worker old = queue.start(
                    Worker.builder(kafka.with("group.instance.id", "old")).handle(queue.text, (value, task) -> {
                        task.onCancel(reasons::add);
                        gate.acquireUninterruptibly();
                    }));
            soon().until(() -> old.health().busySlots() == 2);
            var removal = new RemoveMembersFromConsumerGroupOptions(List.of(new MemberToRemove("old." + queue.name)));
            TestQueue.get(queue.admin
                    .removeMembersFromConsumerGroup(queue.fleet.group(), removal)
                    .all());
            soon().untilAsserted(() -> assertThat(reasons).containsExactly(CancelReason.REVOKED, CancelReason.REVOKED));
            Worker heir = queue.start(Worker.builder(kafka).handle(queue.text, (value, task) -> {
                throw Verdict.retryAfter(Duration.ofHours(1), "later");
            }));
            soon().until(() -> queue.sluice.status(queue.fleet).retrying() == 1);
            int moved = heir.health().partitions().get(0).partition();

            // One more, since the task whose partition came back runs again.
            gate.release(3);
            soon().until(() ->
                    queue.committed(1 - moved).offset() == 1 && old.health().busySlots() == 0);
            assertThat(queue.committed(moved).offset()).isZero();
            assertThat(queue.sluice.status(queue.fleet).retrying()).isEqualTo(1);
        }
    }

    @Test
    @Execution(CONCURRENT)
    void aHandlerSlowerThanTheMaxPollIntervalKeepsItsPartition(KafkaConnection kafka) {
        try (var queue = new TestQueue(kafka, 1)) {
            queue.sendNumbered(100, i -> "k");
            var runs = new Runs();
            queue.start(Worker.builder(kafka.with("max.poll.interval.ms", 3_000))
                    .metrics(queue.metrics)
                    .buffer(16, 1 << 20)
                    .handle(queue.text, runs.recording((value, task) -> Thread.sleep(value.equals("0") ? 5_000 : 0))));
            queue.awaitEmpty();

            runs.assertEachOnceInKeyOrder(100);
            assertThat(queue.counter("sluice.tasks", "outcome", "interrupted")).isZero();
        }
    }

    @Test
    @Execution(CONCURRENT)
    void theFirstRecordsOfAddedPartitionsRunAndCanRetry(KafkaConnection kafka) {
        try (var queue = new TestQueue(kafka, 1)) {
            var runs = new Runs();
            Worker worker = queue.start(queue.worker().handle(queue.text, runs.recording((value, task) -> {
                if (task.attempt() == 1) {
                    throw Verdict.retryAfter(Duration.ofSeconds(2), "through the ready topic");
                }
            })));
            soon().until(() -> worker.health().partitions().size() == 1);
            TestQueue.get(queue.admin
                    .createPartitions(Map.of(queue.name, NewPartitions.increaseTo(3)))
                    .all());
            for (int partition : List.of(0, 1, 2)) {
                queue.sendTo(partition, null, Integer.toString(partition));
            }
            soon().until(() -> runs.count() == 3);

            runs.assertEachOnceInKeyOrder(3);
        }
    }

    private static Consumer<byte[], byte[]> plainMember(TestQueue queue) {
        var member = new Clients(queue.kafka)
                .consumer(
                        "plain",
                        Map.of(),
                        Map.of(
                                "group.id", queue.fleet.group(),
                                "heartbeat.interval.ms", 500,
                                "partition.assignment.strategy", CooperativeStickyAssignor.class.getName()));
        member.subscribe(List.of(queue.name));
        return member;
    }

    private static GroupState stateOf(TestQueue queue) {
        String group = queue.fleet.group();
        return TestQueue.get(queue.admin.describeConsumerGroups(List.of(group)).all())
                .get(group)
                .groupState();
    }

    private static Worker.Builder small(KafkaConnection kafka) {
        return Worker.builder(kafka).concurrency(8).buffer(400, 1 << 20).retry(TestQueue.QUICKLY);
    }
}
