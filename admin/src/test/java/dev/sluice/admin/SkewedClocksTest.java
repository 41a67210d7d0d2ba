package dev.sluice.admin;

import static dev.sluice.common.TaskState.CANCELLED;
import static dev.sluice.common.TaskState.QUEUED;
import static dev.sluice.common.TaskState.RUNNING;
import static dev.sluice.common.TaskState.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.common.Fleet;
import dev.sluice.common.KafkaConnection;
import dev.sluice.common.TaskState;
import dev.sluice.common.TaskStatus;
import dev.sluice.common.internal.tracking.TaskWatcher;
import dev.sluice.common.internal.wire.Origin;
import dev.sluice.common.internal.wire.StatusRecords;
import dev.sluice.common.internal.wire.TaskHeaders;
import dev.sluice.testkit.KafkaExtension;
import java.time.Instant;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/** What is said of tracked tasks whose publishers' clocks are wrong. */
@ExtendWith(KafkaExtension.class)
@Timeout(60)
class SkewedClocksTest {
    private final Instant ahead = Instant.now().plusSeconds(3_000);
    private final Instant behind = Instant.now().minusSeconds(3_000);

    @AutoClose
    private final FleetFixture on;

    SkewedClocksTest(KafkaConnection kafka) {
        on = new FleetFixture(kafka);
        on.topics.ensureStatus(on.fleet);
    }

    @Test
    void aTaskPublishedAfterACancellationIsStillAwaited() {
        on.admin.cancel(on.fleet, "a");
        reportQueued(behind, store(0));

        assertThat(status(on.fleet).state()).isEqualTo(QUEUED);
        var end = on.admin.awaitTask(on.fleet, "a");
        report(on.fleet, behind, SUCCEEDED);
        assertThat(end.join().state()).isEqualTo(SUCCEEDED);
    }

    @Test
    void aTaskThatWasStoredButNotYetReportedReadsAsCancelled() {
        Origin stored = store(0);
        try (var watcher = new TaskWatcher(on.clients, on.topics, Runnable::run)) {
            var call = watcher.watch(on.fleet, TaskStatus.queued("a", ahead, 0));

            on.admin.cancel(on.fleet, "a");
            reportQueued(ahead, stored);

            assertThat(status(on.fleet).state()).isEqualTo(CANCELLED);
            assertThat(call.join().state()).isEqualTo(CANCELLED);
        }
    }

    @Test
    void ofTwoTasksWithOneIdTheLaterInTheLogStandsAndCanBeCancelled() {
        reportQueued(ahead, store(0));
        reportQueued(behind, store(1));
        report(on.fleet, ahead, SUCCEEDED);

        assertThat(status(on.fleet)).isEqualTo(TaskStatus.queued("a", behind, 0));
        assertThat(on.admin.cancel(on.fleet, "a").ordered()).isTrue();
        assertThat(status(on.fleet).state()).isEqualTo(CANCELLED);
    }

    @Test
    void theWaitsForBothEndWithOneCancellation() {
        reportQueued(ahead, store(0));
        var first = on.admin.awaitTask(on.fleet, "a");
        reportQueued(behind, store(0));
        var second = on.admin.awaitTask(on.fleet, "a");

        on.admin.cancel(on.fleet, "a");

        assertThat(List.of(first.join(), second.join()))
                .extracting(status -> status.state() + " " + status.sent())
                .containsExactly(CANCELLED + " " + ahead, CANCELLED + " " + behind);
    }

    @Test
    void inOnePartitionTheTasksOwnOrderCountsAndNotTheirReports() {
        Origin first = store(0);
        reportQueued(behind, store(0));
        reportQueued(ahead, first);

        assertThat(status(on.fleet).sent()).isEqualTo(behind);
    }

    @Test
    void aSecondFleetFollowsTheLaterTaskToo() {
        Fleet second = new Fleet(on.fleet.queue(), "second");
        on.admin.create(second, 1);
        on.topics.ensureStatus(second);
        reportQueued(ahead, store(0));
        report(second, ahead, SUCCEEDED);
        reportQueued(behind, store(1));
        report(on.fleet, behind, SUCCEEDED);

        assertThat(status(second)).isEqualTo(TaskStatus.queued("a", behind, 0));
        report(second, behind, RUNNING);
        assertThat(status(second).state()).isEqualTo(RUNNING);
    }

    @Test
    void aReportWithoutAPositionIsCancelledOnlyIfTheCancellationSawIt() {
        on.write(StatusRecords.write(on.fleet.statusTopic(), TaskStatus.queued("a", ahead, 0)));
        on.admin.cancel(on.fleet, "a");
        assertThat(status(on.fleet).state()).isEqualTo(CANCELLED);

        on.write(StatusRecords.write(on.fleet.statusTopic(), TaskStatus.queued("a", behind, 0)));
        assertThat(status(on.fleet)).isEqualTo(TaskStatus.queued("a", behind, 0));
    }

    private Origin store(int partition) {
        var where = new TopicPartition(on.fleet.queue(), partition);
        long offset = on.topics.endOffsets(List.of(where)).get(where);
        on.fill(on.fleet.queue(), partition, 1, Instant.now());
        return new Origin(on.fleet.queue(), partition, offset);
    }

    private void reportQueued(Instant sent, Origin stored) {
        var report = StatusRecords.write(on.fleet.statusTopic(), TaskStatus.queued("a", sent, 0));
        report.headers().add(TaskHeaders.of("sluice-stored", stored));
        on.write(report);
    }

    private void report(Fleet fleet, Instant sent, TaskState state) {
        on.write(StatusRecords.write(
                fleet.statusTopic(), new TaskStatus("a", state, sent, 0, 1, Instant.now(), null, null, null, null)));
    }

    private TaskStatus status(Fleet fleet) {
        return on.admin.task(fleet, "a").orElseThrow();
    }
}
