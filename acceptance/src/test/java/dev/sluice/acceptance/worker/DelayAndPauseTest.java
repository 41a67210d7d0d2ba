package dev.sluice.acceptance.worker;

import static dev.sluice.acceptance.worker.FlowTest.fleetOfTwo;
import static dev.sluice.acceptance.worker.TestQueue.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.common.Fleet;
import dev.sluice.common.KafkaConnection;
import dev.sluice.common.PauseReason;
import dev.sluice.common.TaskState;
import dev.sluice.common.TaskType;
import dev.sluice.consumer.Worker;
import dev.sluice.producer.Publisher;
import dev.sluice.testkit.KafkaExtension;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/** Tasks that must not run yet, on a fleet of two. */
@ExtendWith(KafkaExtension.class)
@Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class DelayAndPauseTest {
    private record Run(String type, Instant due, Instant at) {}

    @AutoClose
    private final TestQueue queue;

    @AutoClose
    private final Publisher publisher;

    private final List<Run> runs = new CopyOnWriteArrayList<>();

    DelayAndPauseTest(KafkaConnection kafka) {
        queue = new TestQueue(kafka, 2);
        publisher = Publisher.connect(kafka);
    }

    @Test
    void delayedTasksAreNeverEarlyPassLongerOnesAndSurviveARestart() {
        var first = fleetOfTwo(queue, 1, this::worker);
        publish("long", 1, Duration.ofDays(30));
        publish("long", 1, Duration.ofMinutes(10));
        for (int millis = 3_000; millis > 0; millis -= 100) {
            publish("short", 1, Duration.ofMillis(millis));
        }
        soon().until(() -> runs.size() >= 5);
        first.forEach(Worker::close);
        fleetOfTwo(queue, 1, this::worker);

        soon().until(() -> {
            var status = queue.sluice.status(queue.fleet);
            return status.delayed() == 2 && status.backlog() == 0;
        });
        assertThat(runs)
                .hasSize(30)
                .allMatch(run -> run.type().equals("short") && !run.at().isBefore(run.due()));
    }

    @Test
    void aFleetWithItsOwnGroupGetsDelayedTasksWithNoDefaultFleetRunning() {
        String name = queue.name + "-alone";
        Fleet audit = new Fleet(name, "audit");
        var type = TaskType.json(name, null, String.class);
        queue.topics.ensureQueue(name, 2);
        fleetOfTwo(queue, 1, () -> queue.worker().group("audit").handle(type, (text, task) -> task.result(text)));
        assertThat(queue.topics.describe(Fleet.of(name).delayTopic())).isEmpty();

        try (var caller = Publisher.builder(queue.kafka).group("audit").connect()) {
            assertThat(caller.call(type.task("hello").delay(Duration.ofSeconds(1)), String.class)
                            .join())
                    .isEqualTo("hello");
        }
        soon().until(() -> queue.sluice.isEmpty(audit));
        publisher
                .publish(type.task("much later")
                        .id("t")
                        .delay(Duration.ofHours(1))
                        .track())
                .join();

        assertThat(queue.sluice.isEmpty(audit)).isFalse();
        assertThat(queue.sluice.task(audit, "t").orElseThrow().state()).isEqualTo(TaskState.QUEUED);
    }

    @Test
    void aPauseHoldsTheWholeFleetAcrossARestart() {
        var first = fleetOfTwo(queue, 1, this::worker);
        queue.sluice.pause(queue.fleet, null);
        awaitPaused(first);
        publish("a", 50, Duration.ZERO);
        first.forEach(Worker::close);

        awaitPaused(List.of(queue.start(worker()), queue.start(worker())));
        assertThat(runs).isEmpty();

        queue.sluice.resume(queue.fleet, null);
        queue.awaitEmpty();
        assertThat(runs).hasSize(50);
    }

    @Test
    void aPausedTypeWaitsFromAWorkersFirstTaskWhileOthersRun() {
        publish("a", 50, Duration.ZERO);
        publish("b", 50, Duration.ZERO);
        queue.sluice.pause(queue.fleet, "a");
        fleetOfTwo(queue, 1, this::worker);

        soon().until(() -> queue.sluice.status(queue.fleet).backlog() <= 50);
        assertThat(runs).hasSize(50).allMatch(run -> run.type().equals("b"));

        queue.sluice.resume(queue.fleet, "a");
        queue.awaitEmpty();
        assertThat(runs).hasSize(100);
    }

    private Worker.Builder worker() {
        return queue.worker().handle(type(null), (due, task) -> runs.add(new Run(task.type(), due, Instant.now())));
    }

    private TaskType<Instant> type(String name) {
        return TaskType.json(queue.name, name, Instant.class);
    }

    private void publish(String type, int count, Duration delay) {
        for (int i = 0; i < count; i++) {
            Instant due = Instant.now().plus(delay);
            publisher.publish(type(type).task(due).key(type + i).at(due)).join();
        }
    }

    private static void awaitPaused(List<Worker> workers) {
        soon().until(() -> workers.stream()
                .map(Worker::health)
                .allMatch(health -> health.ready()
                        && health.partitions().size() == 1
                        && health.partitions().get(0).paused() == PauseReason.PAUSED));
    }
}
