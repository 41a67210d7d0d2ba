package dev.sluice.acceptance.worker;

import static dev.sluice.acceptance.worker.TestQueue.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.common.KafkaConnection;
import dev.sluice.common.Task;
import dev.sluice.consumer.Worker;
import dev.sluice.producer.Publisher;
import dev.sluice.testkit.KafkaExtension;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/** Three delayed tasks for each of 100 keys. */
@ExtendWith(KafkaExtension.class)
@Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class DelayOrderTest {
    private static final int KEYS = 100;

    @AutoClose
    private final TestQueue queue;

    @AutoClose
    private final Publisher publisher;

    private final Map<String, List<String>> started = new ConcurrentHashMap<>();

    DelayOrderTest(KafkaConnection kafka) {
        queue = new TestQueue(kafka, 2);
        publisher = Publisher.connect(kafka);
    }

    @Test
    void tasksWithOneDelayStartAsPublished() {
        awaitJoined(startWorker());
        for (int i = 0; i < 3 * KEYS; i++) {
            publisher.publish(task(i / 3, i % 3).delay(Duration.ofSeconds(10))).join();
        }

        assertEachKeyStartedInOrder();
    }

    @Test
    void tasksWithOneInstantStartAsPublishedWhateverRungTheyEnter() {
        awaitJoined(startWorker());
        Instant due = Instant.now().plusSeconds(5);
        publishToEachKey(0, task -> task.at(due));
        soon().until(() -> Instant.now().isAfter(due.minusMillis(1_990)));
        publishToEachKey(1, task -> task.at(due));
        soon().until(() -> Instant.now().isAfter(due.minusMillis(490)));
        // A machine too slow to publish in time must not turn these into tasks with no delay.
        publishToEachKey(
                2,
                task -> Instant.now().isBefore(due.minusMillis(200))
                        ? task.at(due)
                        : task.delay(Duration.ofSeconds(1)));

        assertEachKeyStartedInOrder();
    }

    @Test
    void tasksThatFellDueWithNoWorkerUpStartByDueTime() {
        Instant now = Instant.now();
        publishToEachKey(2, task -> task.at(now.plusMillis(4_000)));
        publishToEachKey(1, task -> task.at(now.plusMillis(3_900)));
        publishToEachKey(0, task -> task.at(now.plusMillis(3_800)));
        soon().until(() -> Instant.now().isAfter(now.plusMillis(4_000)));
        startWorker();

        assertEachKeyStartedInOrder();
    }

    private Worker startWorker() {
        return queue.start(queue.worker()
                .handle(
                        queue.text,
                        (value, task) -> started.computeIfAbsent(
                                        value.substring(2), key -> new CopyOnWriteArrayList<>())
                                .add(value.substring(0, 1))));
    }

    private static void awaitJoined(Worker worker) {
        soon().until(() -> !worker.health().partitions().isEmpty());
    }

    private Task<String> task(int key, int number) {
        return queue.text.task(number + " " + key).key("k" + key);
    }

    private void publishToEachKey(int number, UnaryOperator<Task<String>> timing) {
        IntStream.range(0, KEYS)
                .mapToObj(key -> publisher.publish(timing.apply(task(key, number))))
                .toList()
                .forEach(CompletableFuture::join);
    }

    private void assertEachKeyStartedInOrder() {
        soon().until(() -> started.values().stream().mapToInt(List::size).sum() >= 3 * KEYS);
        queue.awaitEmpty();
        assertThat(started).hasSize(KEYS);
        assertThat(started.values().stream().filter(order -> !order.equals(List.of("0", "1", "2"))))
                .isEmpty();
    }
}
