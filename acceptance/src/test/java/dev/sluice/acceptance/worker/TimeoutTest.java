package dev.sluice.acceptance.worker;

import static dev.sluice.acceptance.worker.TestQueue.QUICKLY;
import static dev.sluice.acceptance.worker.TestQueue.header;
import static dev.sluice.acceptance.worker.TestQueue.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.common.KafkaConnection;
import dev.sluice.consumer.CancelReason;
import dev.sluice.consumer.Worker;
import dev.sluice.testkit.KafkaExtension;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(KafkaExtension.class)
class TimeoutTest {
    @Test
    void aStageThatRunsUntilItIsCancelledTimesOutRetriesAndLetsItsKeyMoveOn(KafkaConnection kafka) {
        try (var queue = new TestQueue(kafka, 1)) {
            queue.send("k", "never");
            queue.send("k", "next");
            Queue<String> events = new ConcurrentLinkedQueue<>();
            queue.start(queue.worker()
                    .concurrency(1)
                    .handleAsync(
                            queue.text,
                            (value, task) -> {
                                events.add(value);
                                if (value.equals("next")) {
                                    return CompletableFuture.completedFuture("done");
                                }
                                var stage = new CompletableFuture<String>();
                                task.onCancel(reason -> {
                                    events.add(reason.name());
                                    stage.cancel(false);
                                });
                                return stage;
                            },
                            type -> type.timeout(Duration.ofMillis(500)).retry(QUICKLY.maxAttempts(2))));
            queue.awaitEmpty();

            assertThat(events).containsExactly("never", "TIMEOUT", "never", "TIMEOUT", "next");
            assertThat(queue.deadLetters()).singleElement().satisfies(record -> {
                assertThat(header(record, "sluice-reason")).isEqualTo("timeout");
                assertThat(header(record, "sluice-error")).isEqualTo("timed out after 500ms");
            });
            assertThat(queue.counter("sluice.tasks", "outcome", "succeeded")).isEqualTo(1);
        }
    }

    @Test
    void oneTasksInterruptNeverHitsTheNext(KafkaConnection kafka) {
        try (var queue = new TestQueue(kafka, 1)) {
            queue.sendNumbered(1_000, i -> null);
            var strays = new AtomicInteger();
            queue.start(queue.worker()
                    .concurrency(32)
                    .timeout(Duration.ofMillis(5))
                    .retry(QUICKLY.maxAttempts(1))
                    .handle(queue.text, (value, task) -> {
                        try {
                            Thread.sleep(Integer.parseInt(value) % 40);
                        } catch (InterruptedException e) {
                            if (task.cancellation().orElse(null) != CancelReason.TIMEOUT) {
                                strays.incrementAndGet();
                            }
                            Thread.currentThread().interrupt();
                        }
                    }));
            queue.awaitEmpty();

            assertThat(queue.counter("sluice.dead.letters", "reason", "timeout"))
                    .isPositive();
            assertThat(strays).hasValue(0);
        }
    }

    @Test
    void aHandlerThatIgnoresItsTimeoutKeepsItsKeyAndIsReportedAsStuck(KafkaConnection kafka) {
        try (var queue = new TestQueue(kafka, 1)) {
            queue.sendNumbered(3, i -> i < 2 ? "k" : "other");
            var gate = new Semaphore(0);
            Queue<String> started = new ConcurrentLinkedQueue<>();
            Worker worker = queue.start(queue.worker()
                    .timeout(Duration.ofMillis(500))
                    .retry(QUICKLY.maxAttempts(1))
                    .handle(queue.text, (value, task) -> {
                        started.add(value);
                        if (value.equals("0")) {
                            gate.acquireUninterruptibly();
                        }
                    }));
            soon().untilAsserted(() -> assertThat(worker.health().problems())
                    .anyMatch(problem -> problem.contains(queue.name + "-0-0") && problem.contains("stuck")));

            assertThat(worker.health().ready()).isFalse();
            assertThat(queue.metrics
                            .get("sluice.problems")
                            .tag("kind", "stuck")
                            .gauge()
                            .value())
                    .isEqualTo(1);
            assertThat(started).containsExactlyInAnyOrder("0", "2");
            gate.release();
            queue.awaitEmpty();
            assertThat(started).containsExactlyInAnyOrder("0", "1", "2");
            soon().until(() -> worker.health().ready());
        }
    }
}
