package dev.sluice.acceptance.worker;

import static dev.sluice.acceptance.worker.TestQueue.bytes;
import static dev.sluice.acceptance.worker.TestQueue.header;
import static dev.sluice.acceptance.worker.TestQueue.soon;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.sluice.common.KafkaConnection;
import dev.sluice.common.SluiceException;
import dev.sluice.common.TaskType;
import dev.sluice.consumer.Ordering;
import dev.sluice.consumer.TaskContext;
import dev.sluice.consumer.Verdict;
import dev.sluice.consumer.Worker;
import dev.sluice.producer.Publisher;
import dev.sluice.testkit.KafkaExtension;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(KafkaExtension.class)
class RunningTest {
    record Email(String to, int size) {}

    @Test
    void aPublishedTaskReachesItsHandlerWhole(KafkaConnection kafka) throws Exception {
        try (var queue = new TestQueue(kafka, 2);
                var publisher = Publisher.connect(kafka)) {
            var email = TaskType.json(queue.name, "email", Email.class);
            var other = TaskType.bytes(queue.name, "other");
            publisher
                    .publish(email.task(new Email("zoë", 3)).key("k").id("mine").header("tenant", "a"))
                    .join();
            var payload = new CompletableFuture<Email>();
            var context = new CompletableFuture<TaskContext>();
            queue.start(queue.worker().handle(other, (value, task) -> {}).handle(email, (value, task) -> {
                payload.complete(value);
                context.complete(task);
            }));
            queue.awaitEmpty();

            assertThat(payload).isCompletedWithValue(new Email("zoë", 3));
            TaskContext task = context.get();
            assertThat(List.of(task.id(), task.queue(), task.type(), task.key(), task.attempt(), task.header("tenant")))
                    .isEqualTo(List.of("mine", queue.name, "email", "k", 1, "a"));
            assertThat(queue.counter("sluice.tasks", "type", "email", "outcome", "succeeded"))
                    .isEqualTo(1);
            assertThat(queue.metrics
                            .get("sluice.task.run")
                            .tag("type", "email")
                            .timer()
                            .count())
                    .isEqualTo(1);
        }
    }

    @Test
    void aRecordFromAnotherClientRunsWithAnIdMadeFromItsPlace(KafkaConnection kafka) {
        try (var queue = new TestQueue(kafka, 2)) {
            queue.sendTo(1, null, "{\"to\":\"a\",\"size\":1,\"newer\":true}");
            Queue<String> seen = new ConcurrentLinkedQueue<>();
            queue.start(queue.worker()
                    .handle(
                            TaskType.json(queue.name, "email", Email.class),
                            (email, task) -> seen.add(task.id() + " " + email.to())));
            queue.awaitEmpty();

            assertThat(seen).containsExactly(queue.name + "-1-0 a");
        }
    }

    @Test
    void onePartitionFillsThePoolAndNoMore(KafkaConnection kafka) {
        try (var queue = new TestQueue(kafka, 1)) {
            queue.sendNumbered(2_000, i -> "k" + i % 500);
            var running = new AtomicInteger();
            var most = new AtomicInteger();
            var full = new CountDownLatch(300);
            var runs = new Runs();
            queue.start(queue.worker().concurrency(300).handle(queue.text, runs.recording((value, task) -> {
                most.accumulateAndGet(running.incrementAndGet(), Math::max);
                full.countDown();
                full.await();
                running.decrementAndGet();
            })));
            queue.awaitEmpty();

            assertThat(most).hasValue(300);
            runs.assertEachOnceInKeyOrder(2_000);
        }
    }

    @Test
    void withOrderingNoneOneKeyRunsManyAtOnce(KafkaConnection kafka) {
        try (var queue = new TestQueue(kafka, 1)) {
            queue.sendNumbered(20, i -> "same");
            var together = new CountDownLatch(20);
            queue.start(queue.worker().ordering(Ordering.NONE).handle(queue.text, (value, task) -> {
                together.countDown();
                together.await();
            }));
            queue.awaitEmpty();

            assertThat(queue.counter("sluice.tasks", "outcome", "succeeded")).isEqualTo(20);
        }
    }

    @Test
    void asynchronousHandlersHoldASlotAndTheirKeyUntilTheyComplete(KafkaConnection kafka) {
        try (var queue = new TestQueue(kafka, 2)) {
            queue.sendNumbered(600, i -> "k" + i % 30);
            var runs = new Runs();
            var work = runs.recording();
            var pending = new AtomicInteger();
            var most = new AtomicInteger();
            queue.start(queue.worker().concurrency(10).handleAsync(queue.text, (value, task) -> {
                most.accumulateAndGet(pending.incrementAndGet(), Math::max);
                return CompletableFuture.runAsync(
                        () -> {
                            pending.decrementAndGet();
                            try {
                                if (value.endsWith("7") && task.attempt() == 1) {
                                    throw Verdict.retry("once");
                                }
                                work.handle(value, task);
                            } catch (Exception e) {
                                throw new IllegalStateException(e);
                            }
                        },
                        CompletableFuture.delayedExecutor(2, MILLISECONDS));
            }));
            queue.awaitEmpty();

            assertThat(most.get()).isLessThanOrEqualTo(10);
            runs.assertEachOnceInKeyOrder(600);
        }
    }

    @Test
    void aBlockedPoolPausesItsPartitionsAndBoundsTheBuffer(KafkaConnection kafka) {
        try (var queue = new TestQueue(kafka, 3)) {
            queue.sendNumbered(20_000, i -> "k" + i);
            var gate = new CountDownLatch(1);
            var runs = new Runs();
            Worker worker = queue.start(queue.worker()
                    .concurrency(4)
                    .buffer(800, 1 << 30)
                    .handle(queue.text, runs.recording((value, task) -> gate.await())));
            soon().until(() -> queue.gauge("sluice.partitions.paused") == 3
                    && queue.gauge("sluice.backlog") == 20_000
                    && queue.gauge("sluice.slots.busy") == 4);

            assertThat(queue.gauge("sluice.buffer.tasks")).isBetween(4.0, 800.0);
            assertThat(queue.gauge("sluice.oldest.ready.seconds")).isPositive();
            soon().until(() -> worker.health().ready());
            gate.countDown();
            queue.awaitEmpty();
            runs.assertEachOnceInKeyOrder(20_000);
            soon().until(() -> queue.gauge("sluice.partitions.paused") == 0 && queue.gauge("sluice.buffer.bytes") == 0);
        }
    }

    @Test
    void largePayloadsAreBoundedByBytes(KafkaConnection kafka) {
        try (var queue = new TestQueue(kafka, 2)) {
            for (int i = 0; i < 100; i++) {
                queue.send("k" + i, "x".repeat(200_000));
            }
            var gate = new CountDownLatch(1);
            queue.start(queue.worker()
                    .concurrency(2)
                    .buffer(10_000, 4 << 20)
                    .handle(queue.text, (value, task) -> gate.await()));
            soon().until(() -> queue.gauge("sluice.partitions.paused") == 2 && queue.gauge("sluice.slots.busy") == 2);

            assertThat(queue.gauge("sluice.buffer.bytes")).isLessThanOrEqualTo(4 << 20);
            gate.countDown();
            queue.awaitEmpty();
            assertThat(queue.counter("sluice.tasks", "outcome", "succeeded")).isEqualTo(100);
        }
    }

    @Test
    void aCompressedBacklogIsBoundedByItsRealSize(KafkaConnection kafka) {
        try (var queue = new TestQueue(kafka.with("compression.type", "zstd"), 1)) {
            queue.send(IntStream.range(0, 300)
                    .mapToObj(
                            i -> new ProducerRecord<>(queue.name, bytes("k" + i % 50), bytes("0".repeat(500_000) + i)))
                    .toList());
            var gate = new CountDownLatch(1);
            var runs = new Runs();
            queue.start(queue.worker()
                    .concurrency(2)
                    .buffer(10_000, 8 << 20)
                    .handle(queue.text, runs.recording((value, task) -> gate.await())));
            soon().until(() -> queue.gauge("sluice.partitions.paused") == 1 && queue.gauge("sluice.slots.busy") == 2);

            assertThat(queue.gauge("sluice.buffer.bytes")).isLessThanOrEqualTo(11 << 20);
            gate.countDown();
            queue.awaitEmpty();
            runs.assertEachOnceInKeyOrder(300);
        }
    }

    @Test
    void anExceptionThatCannotDescribeItselfIsAnOrdinaryFailure(KafkaConnection kafka) {
        class Unspeakable extends Exception {
            @Override
            public String getMessage() {
                throw new IllegalStateException("no message");
            }
        }
        try (var queue = new TestQueue(kafka, 1)) {
            queue.send("k", "0");
            queue.start(queue.worker().retry(TestQueue.QUICKLY.maxAttempts(2)).handle(queue.text, (value, task) -> {
                throw new Unspeakable();
            }));
            queue.awaitEmpty();

            assertThat(header(queue.deadLetters().get(0), "sluice-error")).isEqualTo(Unspeakable.class.getName());
        }
    }

    @Test
    void whatCannotRunIsDeadLetteredForItsOwnReason(KafkaConnection kafka) {
        try (var queue = new TestQueue(kafka, 1)) {
            var email =
                    TaskType.json(queue.name, "email", Email.class).validatedBy(value -> assertNotEmpty(value.to()));
            var unknownType = new ProducerRecord<>(queue.name, bytes("k"), bytes("{}"));
            unknownType.headers().add("sluice-type", bytes("fax"));
            var newerFormat = new ProducerRecord<>(queue.name, bytes("k"), bytes("{\"to\":\"a\"}"));
            newerFormat.headers().add("sluice-v", bytes("2"));
            queue.send(List.of(
                    new ProducerRecord<>(queue.name, bytes("k"), new byte[] {'{', (byte) 0xff, 0}),
                    new ProducerRecord<>(queue.name, bytes("k"), null),
                    new ProducerRecord<>(queue.name, bytes("k"), bytes("{\"to\":\"\"}")),
                    unknownType,
                    newerFormat,
                    new ProducerRecord<>(queue.name, bytes("k"), bytes("{\"to\":\"nobody\"}"))));
            queue.start(queue.worker().retry(TestQueue.QUICKLY.maxAttempts(3)).handle(email, (value, task) -> {
                throw Verdict.reject("no such user");
            }));
            queue.awaitEmpty();

            var dead = queue.deadLetters();
            assertThat(dead)
                    .extracting(record -> header(record, "sluice-reason"), record -> header(record, "sluice-attempts"))
                    .containsExactly(
                            tuple("invalid", "1"),
                            tuple("invalid", "1"),
                            tuple("invalid", "1"),
                            tuple("unhandled", "3"),
                            tuple("invalid", "1"),
                            tuple("rejected", "1"));
            assertThat(dead.get(0).value()).containsExactly('{', 0xff, 0);
            assertThat(dead.get(1).value()).isNull();
            assertThat(header(dead.get(5), "sluice-error")).isEqualTo("no such user");
        }
    }

    @Test
    void oneWorkerServesSeveralQueues(KafkaConnection kafka) {
        try (var first = new TestQueue(kafka, 2);
                var second = new TestQueue(kafka, 1)) {
            first.sendNumbered(500, i -> "k" + i % 9);
            second.sendNumbered(300, i -> "k" + i % 7);
            var ofFirst = new Runs();
            var ofSecond = new Runs();
            first.start(
                    first.worker().handle(first.text, ofFirst.recording()).handle(second.text, ofSecond.recording()));
            first.awaitEmpty();
            second.awaitEmpty();

            ofFirst.assertEachOnceInKeyOrder(500);
            ofSecond.assertEachOnceInKeyOrder(300);
        }
    }

    @Test
    void aHandlerCanStopItsWorkerAtNoCostToTheTask(KafkaConnection kafka) {
        try (var queue = new TestQueue(kafka, 1)) {
            queue.send("k", "0");
            Worker broken = queue.start(queue.worker().handle(queue.text, (value, task) -> {
                throw Verdict.stopWorker("no licence");
            }));
            assertThatThrownBy(broken::awaitTermination)
                    .isInstanceOf(SluiceException.class)
                    .hasMessage("the worker stopped: no licence");
            assertThat(broken.health().live()).isFalse();

            Queue<Integer> attempts = new ConcurrentLinkedQueue<>();
            queue.start(queue.worker().handle(queue.text, (value, task) -> attempts.add(task.attempt())));
            queue.awaitEmpty();
            assertThat(attempts).containsExactly(1);
        }
    }

    private static void assertNotEmpty(String to) {
        if (to.isEmpty()) {
            throw new IllegalArgumentException("to is empty");
        }
    }
}
