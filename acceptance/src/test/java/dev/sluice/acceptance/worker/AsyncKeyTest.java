package dev.sluice.acceptance.worker;

import static dev.sluice.acceptance.worker.TestQueue.QUICKLY;
import static dev.sluice.acceptance.worker.TestQueue.soon;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.sluice.common.DeadReason;
import dev.sluice.common.KafkaConnection;
import dev.sluice.common.TaskType;
import dev.sluice.consumer.CancelReason;
import dev.sluice.consumer.TaskContext;
import dev.sluice.testkit.InMemoryQueue;
import dev.sluice.testkit.KafkaExtension;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An async attempt that is told to stop may go on working, so its key waits for its stage. */
@ExtendWith(KafkaExtension.class)
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class AsyncKeyTest {
    private final List<String> events = new CopyOnWriteArrayList<>();
    private final CompletableFuture<String> slow = new CompletableFuture<>();

    @ParameterizedTest
    @EnumSource(names = {"TIMEOUT", "CANCELLED"})
    void theKeyWaitsUntilTheStageEnds(CancelReason reason, KafkaConnection kafka) {
        try (var queue = new TestQueue(kafka, 1)) {
            queue.send("k", "slow");
            queue.send("k", "next");
            queue.start(queue.worker()
                    .timeout(reason == CancelReason.TIMEOUT ? ofMillis(500) : ofMinutes(10))
                    .retry(QUICKLY.maxAttempts(1))
                    .handleAsync(queue.text, this::handle));
            soon().until(() -> events.contains("slow"));
            if (reason == CancelReason.CANCELLED) {
                queue.sluice.cancel(queue.fleet, queue.name + "-0-0");
            }
            soon().until(() -> events.contains(reason.name()));
            // A whole trip through Kafka, in which a freed key would have moved on.
            queue.send("other", "beside");
            soon().until(() -> events.contains("beside")
                    && queue.sluice.status(queue.fleet).backlog() <= 2);

            events.add("stage ends");
            slow.complete("late");
            queue.awaitEmpty();

            assertThat(events).containsExactly("slow", reason.name(), "beside", "stage ends", "next");
        }
    }

    @Test
    void aStageThatNeverEndsIsPassedThirtySecondsAfterItsTimeout() {
        var type = TaskType.json("calls", null, String.class);
        var queue = InMemoryQueue.of(worker ->
                worker.timeout(ofSeconds(5)).retry(QUICKLY.maxAttempts(1)).handleAsync(type, this::handle));
        queue.publish(type.task("slow").key("k").id("slow"));
        queue.publish(type.task("next").key("k"));

        queue.advance(ofMillis(34_900));
        assertThat(events).containsExactly("slow", "TIMEOUT");
        assertThat(queue.deadLetters()).isEmpty();

        queue.advance(ofMillis(200));
        assertThat(events).containsExactly("slow", "TIMEOUT", "next");
        assertThat(queue.deadLetters())
                .extracting(InMemoryQueue.DeadLetter::id, InMemoryQueue.DeadLetter::reason)
                .containsExactly(tuple("slow", DeadReason.TIMEOUT));
        assertThat(queue.unfinished()).isZero();
    }

    private CompletionStage<String> handle(String value, TaskContext task) {
        events.add(value);
        if (!value.equals("slow")) {
            return CompletableFuture.completedFuture("done");
        }
        task.onCancel(reason -> events.add(reason.name()));
        return slow;
    }
}
