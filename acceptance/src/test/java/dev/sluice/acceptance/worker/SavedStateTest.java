package dev.sluice.acceptance.worker;

import static dev.sluice.acceptance.worker.TestQueue.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.sluice.admin.DeadLetterFilter;
import dev.sluice.admin.Selection.Pace;
import dev.sluice.common.KafkaConnection;
import dev.sluice.consumer.TaskContext;
import dev.sluice.consumer.Verdict;
import dev.sluice.consumer.Worker;
import dev.sluice.testkit.KafkaExtension;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;

/** What a handler saves, and which later attempts get it. {@code DyingWorkersTest} has the case of a kill. */
@ExtendWith(KafkaExtension.class)
class SavedStateTest {
    record Progress(int rows) {}

    /** The rows that each attempt found saved. */
    private final List<Integer> found = new CopyOnWriteArrayList<>();

    @Test
    @Execution(CONCURRENT)
    void aRetryInPlaceGetsItOnAnyWorkerAndTheKeysNextTaskDoesNot(KafkaConnection kafka) {
        try (var queue = new TestQueue(kafka, 1)) {
            queue.send("k", "import");
            queue.send("k", "next");
            var stopping = new CountDownLatch(1);
            Worker first = queue.start(queue.worker().handle(queue.text, (value, task) -> {
                if (advance(task) == 20) {
                    stopping.await();
                }
                throw Verdict.retry("again");
            }));
            soon().until(() -> found.size() == 2);
            var stopped = HeldTasks.stop(first);
            stopping.countDown();
            stopped.join();
            queue.start(queue.worker().handle(queue.text, (value, task) -> advance(task)));
            queue.awaitEmpty();

            assertThat(found).containsExactly(0, 10, 20, 0);
        }
    }

    @Test
    @Execution(CONCURRENT)
    void aRetryThroughTheDelayTopicGetsItEvenIfAnAttemptBetweenSavesNothing(KafkaConnection kafka) {
        try (var queue = new TestQueue(kafka, 1)) {
            queue.send(null, "import");
            queue.start(queue.worker().handle(queue.text, (value, task) -> {
                if (task.attempt() != 2) {
                    advance(task);
                }
                if (task.attempt() < 3) {
                    throw Verdict.retryAfter(Duration.ofSeconds(2), "later");
                }
            }));
            queue.awaitEmpty();

            assertThat(queue.read(queue.fleet.readyTopic())).hasSize(2);
            assertThat(found).containsExactly(0, 10);
        }
    }

    @Test
    @Execution(CONCURRENT)
    void whatIsSavedAsADrainTimesOutReachesTheNextWorker(KafkaConnection kafka) {
        try (var queue = new TestQueue(kafka, 1)) {
            queue.send("k", "import");
            Worker first = queue.start(queue.worker()
                    .drainTimeout(Duration.ofSeconds(1))
                    .handle(queue.text, (value, task) -> {
                        advance(task);
                        try {
                            new CountDownLatch(1).await();
                        } finally {
                            advance(task);
                        }
                    }));
            soon().until(() -> found.size() == 1);
            first.close();
            queue.start(queue.worker().handle(queue.text, (value, task) -> advance(task)));
            queue.awaitEmpty();

            assertThat(found).containsExactly(0, 10, 20);
        }
    }

    @Test
    @Execution(CONCURRENT)
    void aRedriveStartsAfresh(KafkaConnection kafka) {
        try (var queue = new TestQueue(kafka, 1)) {
            queue.send(null, "import");
            queue.start(queue.worker().handle(queue.text, (value, task) -> {
                advance(task);
                if (found.size() == 1) {
                    throw Verdict.retryAfter(Duration.ofSeconds(2), "later");
                } else if (found.size() == 2) {
                    throw Verdict.reject("no");
                }
            }));
            queue.awaitEmpty();
            queue.sluice.deadLetters(queue.fleet).select(DeadLetterFilter.all()).redrive(Pace.UNLIMITED);
            queue.awaitEmpty();

            assertThat(found).containsExactly(0, 10, 0);
        }
    }

    @Test
    @Execution(CONCURRENT)
    void anOversizedStateIsRefusedAndTheLastOneStands(KafkaConnection kafka) {
        try (var queue = new TestQueue(kafka, 1)) {
            queue.send("k", "import");
            var refusal = new CompletableFuture<IllegalArgumentException>();
            queue.start(queue.worker().handle(queue.text, (value, task) -> {
                if (advance(task) == 10) {
                    try {
                        task.save("x".repeat(5_000));
                    } catch (IllegalArgumentException e) {
                        refusal.complete(e);
                        throw Verdict.retry("again");
                    }
                }
            }));
            queue.awaitEmpty();

            assertThat(refusal.getNow(null)).hasMessageContainingAll("4096 bytes", "5002");
            assertThat(found).containsExactly(0, 10);
        }
    }

    /** Saves ten rows more than it finds, and returns how many that makes. */
    private int advance(TaskContext task) {
        int rows = task.saved(Progress.class).map(Progress::rows).orElse(0);
        found.add(task.save(new Progress(rows + 10)) ? rows : -1);
        return rows + 10;
    }
}
