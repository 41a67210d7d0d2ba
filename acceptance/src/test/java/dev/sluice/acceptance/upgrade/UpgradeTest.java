package dev.sluice.acceptance.upgrade;

import static dev.sluice.acceptance.worker.TestQueue.soon;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.sluice.admin.DeadLetter;
import dev.sluice.admin.DeadLetterFilter;
import dev.sluice.admin.FleetStatus;
import dev.sluice.admin.Selection;
import dev.sluice.admin.SluiceAdmin;
import dev.sluice.common.DeadReason;
import dev.sluice.common.Fleet;
import dev.sluice.common.KafkaConnection;
import dev.sluice.common.Pauses;
import dev.sluice.common.TaskState;
import dev.sluice.common.TaskStatus;
import dev.sluice.common.TaskType;
import dev.sluice.consumer.Ordering;
import dev.sluice.consumer.RetryPolicy;
import dev.sluice.consumer.TaskContext;
import dev.sluice.consumer.Verdict;
import dev.sluice.consumer.Worker;
import dev.sluice.testkit.EmbeddedBroker;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A fleet that an earlier release stopped carries on exactly. Every wait in the fixtures is long over. Of the queue's
 * types, {@code mail} is ordered, {@code ping} is unordered and {@code bill} is paused. A task's payload is its id.
 */
@Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class UpgradeTest {
    private static final Fleet SHOP = Fleet.of("shop");

    /** @param line its key, or its id if it is unordered */
    private record Run(String line, String idAndAttempt) {}

    private final List<Run> runs = new CopyOnWriteArrayList<>();

    @ParameterizedTest
    @ValueSource(strings = {"0.1.0-checkpoints-in-commits.txt", "0.1.0-checkpoints-in-state-topic.txt"})
    @Execution(CONCURRENT)
    void aStoppedFleetCarriesOnExactly(String fixture) throws IOException {
        try (var broker = EmbeddedBroker.builder().start();
                var admin = SluiceAdmin.connect(broker.connection())) {
            FrozenFleet.load(fixture, broker.connection());
            assertReadsAsItWasLeft(admin);

            try (Worker worker = start(broker.connection())) {
                Map<String, List<String>> expected = unfinished();
                soon().untilAsserted(() -> assertThat(runsByLine()).isEqualTo(expected));
                soon().untilAsserted(() -> assertOnlyPausedTasksAreLeft(admin.status(SHOP)));
                assertEndedAsTheyShould(admin);
                assertThat(runsByLine()).isEqualTo(expected);

                admin.resume(SHOP, "bill");
                admin.deadLetters(SHOP)
                        .select(DeadLetterFilter.ids(List.of("dead-rejected")))
                        .redrive(Selection.Pace.UNLIMITED);
                soon().until(() -> admin.isEmpty(SHOP));

                expected.put("bill", List.of("bill-2 #1", "bill-3 #1"));
                expected.put("gus", List.of("dead-redriven #1", "dead-rejected #1"));
                assertThat(runsByLine()).isEqualTo(expected);
                assertThat(worker.health().problems()).isEmpty();
            }
        }
    }

    /** The attempts that are left, apart from those of the paused type. */
    private static Map<String, List<String>> unfinished() {
        Map<String, List<String>> lines = new HashMap<>();
        // Retrying in place. The third had left the delay topic, and the last was published after the stop.
        lines.put("ann", List.of("ann-2 #4", "ann-3 #1", "ann-4-delayed #1", "ann-5 #1"));
        // Two had finished, and one was cancelled after the stop.
        lines.put("bob", List.of("bob-3 #1"));
        // Two were cancelled while they waited, and one of those ids was then published again.
        lines.put("cat", List.of("cat-1 #2", "cat-2 #1", "cat-sent-again #1"));
        // It has one attempt left.
        lines.put("dan", List.of("doomed-in-place #4", "dan-2 #1"));
        // Neither being postponed nor being interrupted by the stop spends an attempt.
        lines.put("eve", List.of("eve-1 #1"));
        lines.put("fay", List.of("fay-1 #1", "fay-2 #1"));
        // Redriven after the stop.
        lines.put("gus", List.of("dead-redriven #1"));
        // Delayed, and published in the opposite order. The first had changed rungs, and a fourth was cancelled.
        lines.put("ivy", List.of("ivy-1 #1", "ivy-2 #1", "ivy-3 #1"));
        for (int key : new int[] {0, 1, 2, 3, 4, 5, 7, 8}) {
            lines.put("crowd-" + key, List.of("crowd-" + key + "-2 #2"));
        }
        // Unordered retries. They share the key "ann" with two that had finished and one that was cancelled.
        lines.put("ping-in-delay", List.of("ping-in-delay #2"));
        lines.put("ping-in-ready", List.of("ping-in-ready #2"));
        lines.put("doomed-ping", List.of("doomed-ping #4"));
        return lines;
    }

    private static void assertReadsAsItWasLeft(SluiceAdmin admin) {
        FleetStatus status = admin.status(SHOP);
        assertThat(status.paused()).isEqualTo(new Pauses(false, List.of("bill")));
        assertThat(status.delayed()).isEqualTo(7);
        assertThat(status.dead()).isEqualTo(2);
        assertThat(deadLetters(admin))
                .extracting(DeadLetter::id, DeadLetter::reason, DeadLetter::attempts, DeadLetter::error)
                .containsExactly(
                        tuple("dead-rejected", DeadReason.REJECTED, 1, "no such customer"),
                        tuple("dead-failed", DeadReason.FAILED, 4, "HTTP 500"));
        assertState(admin, TaskState.SUCCEEDED, "ann-1", "dead-redriven-and-done");
        assertState(admin, TaskState.RETRYING, "ann-2");
        assertState(admin, TaskState.QUEUED, "ivy-3", "dead-redriven");
        assertState(admin, TaskState.CANCELLED, "cat-cancelled", "ivy-cancelled");
        assertState(admin, TaskState.DEAD, "dead-rejected", "dead-failed");
    }

    private static void assertOnlyPausedTasksAreLeft(FleetStatus status) {
        assertThat(status.paused()).isEqualTo(new Pauses(false, List.of("bill")));
        assertThat(status.delayed()).isZero();
        // The cancelled one among them is dropped when its turn comes.
        assertThat(status.backlog()).isEqualTo(3);
    }

    private static void assertEndedAsTheyShould(SluiceAdmin admin) {
        List<DeadLetter> dead = deadLetters(admin);
        assertThat(dead)
                .extracting(DeadLetter::id, DeadLetter::attempts)
                .containsExactlyInAnyOrder(
                        tuple("dead-rejected", 1),
                        tuple("dead-failed", 4),
                        tuple("doomed-in-place", 4),
                        tuple("doomed-ping", 4));
        assertThat(dead)
                .filteredOn(letter -> letter.id().equals("doomed-ping"))
                .flatExtracting(DeadLetter::history)
                .extracting(DeadLetter.FailedAttempt::error)
                .containsExactly("HTTP 503", "HTTP 503", "HTTP 503", "still down");
        soon().untilAsserted(() -> assertState(admin, TaskState.SUCCEEDED, "ann-2", "ivy-3", "dead-redriven"));
        assertState(admin, TaskState.CANCELLED, "cat-cancelled", "ivy-cancelled");
        assertThat(admin.task(SHOP, "ann-1").map(TaskStatus::result)).contains("\"done by the old worker\"");
    }

    private static void assertState(SluiceAdmin admin, TaskState state, String... ids) {
        for (String id : ids) {
            assertThat(admin.task(SHOP, id).map(TaskStatus::state)).as(id).contains(state);
        }
    }

    private static List<DeadLetter> deadLetters(SluiceAdmin admin) {
        List<DeadLetter> letters = new ArrayList<>();
        admin.deadLetters(SHOP).forEach(DeadLetterFilter.all(), letters::add);
        return letters;
    }

    private Worker start(KafkaConnection kafka) {
        return Worker.builder(kafka)
                .retry(RetryPolicy.defaults().maxAttempts(4))
                .handle(type("mail"), this::handle)
                .handle(type("bill"), this::handle)
                .handle(type("ping"), this::handle, type -> type.ordering(Ordering.NONE))
                .start();
    }

    private static TaskType<String> type(String name) {
        return TaskType.serde(SHOP.queue(), name, Serdes.String());
    }

    private void handle(String payload, TaskContext task) {
        runs.add(new Run("ping".equals(task.type()) ? task.id() : task.key(), payload + " #" + task.attempt()));
        if (payload.startsWith("doomed")) {
            throw Verdict.retry("still down");
        }
    }

    private Map<String, List<String>> runsByLine() {
        return runs.stream().collect(groupingBy(Run::line, mapping(Run::idAndAttempt, toList())));
    }
}
