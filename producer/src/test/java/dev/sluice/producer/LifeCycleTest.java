package dev.sluice.producer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.sluice.common.Fleet;
import dev.sluice.common.KafkaConnection;
import dev.sluice.common.Task;
import dev.sluice.common.TaskStatus;
import dev.sluice.common.TaskType;
import dev.sluice.common.internal.wire.DelayLadder;
import dev.sluice.common.internal.wire.StatusRecords;
import dev.sluice.common.internal.wire.TaskHeaders;
import dev.sluice.producer.internal.KafkaPublisher;
import dev.sluice.testkit.KafkaExtension;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(KafkaExtension.class)
@Timeout(120)
class LifeCycleTest {
    private final Fleet fleet = Fleet.of("q-" + UUID.randomUUID());
    private final TaskType<byte[]> type = TaskType.bytes(fleet.queue(), null);
    private final Task<byte[]> task = type.task(new byte[1]);
    private final KafkaConnection kafka;
    private final Cluster cluster;
    private final Publisher publisher;

    LifeCycleTest(KafkaConnection kafka) {
        this.kafka = kafka;
        this.cluster = new Cluster(kafka);
        this.publisher = Publisher.connect(kafka);
        cluster.topics().ensureQueue(fleet.queue(), 1);
    }

    @AfterEach
    void disconnect() {
        publisher.close();
        cluster.close();
    }

    @Test
    void aDelayedTaskWaitsOnItsRungAndExpiresCountingFromWhenItIsDue() {
        publisher
                .publish(task.key("k").expires(Duration.ofMinutes(5)).delay(Duration.ofHours(1)))
                .join();

        assertThat(cluster.read(fleet.queue())).isEmpty();
        var record = cluster.read(fleet.delayTopic()).get(0);
        Instant sent = TaskHeaders.instant(record.headers(), TaskHeaders.SENT);
        Instant due = TaskHeaders.instant(record.headers(), TaskHeaders.DUE);
        assertThat(record.key()).asString(UTF_8).isEqualTo("k");
        assertThat(due).isEqualTo(sent.plusSeconds(3_600));
        assertThat(TaskHeaders.instant(record.headers(), TaskHeaders.EXPIRES)).isEqualTo(due.plusSeconds(300));
        assertThat(record.partition()).isEqualTo(DelayLadder.rungFor(due.toEpochMilli() - record.timestamp()));
        assertThat(record.headers().lastHeader(TaskHeaders.ORIGIN)).isNull();
    }

    @Test
    void anInstantInThePastIsPublishedAtOnce() {
        publisher.publish(task.at(Instant.MIN)).join();

        assertThat(cluster.read(fleet.queue())).hasSize(1);
        assertThat(cluster.topics().describe(fleet.delayTopic())).isEmpty();
        assertThat(cluster.topics().describe(fleet.statusTopic())).isEmpty();
    }

    @Test
    void timesThatCannotWorkAreRefused() {
        assertThatThrownBy(() -> task.delay(Duration.ofDays(367))).hasMessageContaining("at most 366d, not for 367d");
        assertThatThrownBy(() -> task.delay(Duration.ofSeconds(Long.MAX_VALUE))).hasMessageContaining("at most 366d");
        assertThatThrownBy(() -> task.at(Instant.MAX)).hasMessageContaining("at most 366d");
        assertThatThrownBy(() -> task.expires(Duration.ZERO)).hasMessageContaining("more than 0");
        assertThatThrownBy(() -> publisher.check(task.delay(Duration.ofHours(1)).expiresAt(Instant.now())))
                .isInstanceOf(InvalidTaskException.class)
                .hasMessageContaining("never run");
    }

    @Test
    void aDelayedTaskMustFitItsQueueWhateverThePublishersOwnLimit() throws Exception {
        cluster.limit(fleet.queue(), 2_000);
        var large = type.task(new byte[3_000]).delay(Duration.ofHours(1));

        try (var generous = Publisher.builder(kafka).maxTaskBytes(100_000).connect()) {
            assertThatThrownBy(generous.tryPublish(large)::join).hasCauseInstanceOf(TaskTooLargeException.class);
            assertThatThrownBy(() -> generous.check(large)).isInstanceOf(TaskTooLargeException.class);
        }
    }

    @Test
    void onlyATrackedTaskThatKafkaStoredIsReportedAsQueued() throws Exception {
        cluster.limit(fleet.queue(), 2_000);
        try (var generous = Publisher.builder(kafka).maxTaskBytes(100_000).connect()) {
            assertThatThrownBy(generous.call(type.task(new byte[3_000]).id("refused"), String.class)::join)
                    .hasMessageContaining("cannot publish task refused");
            await().until(() -> calls(generous) == 0);
        }
        publisher.publish(task.id("plain")).join();
        publisher.publish(task.id("tracked").track()).join();

        var headers = cluster.read(fleet.queue()).get(1).headers();
        assertThat(TaskHeaders.text(headers, TaskHeaders.TRACK)).isEqualTo("1");
        assertThat(cluster.read(fleet.statusTopic()))
                .map(record -> StatusRecords.read(record).orElseThrow())
                .containsExactly(TaskStatus.queued("tracked", TaskHeaders.instant(headers, TaskHeaders.SENT), 0));
    }

    @Test
    void aCallThatIsGivenUpHoldsNothingAndClosingFailsTheRest() {
        var cancelled = publisher.call(task, String.class);
        var timedOut = publisher.call(task, String.class);
        var waiting = publisher.call(task.id("last"), String.class);
        assertThat(calls(publisher)).isEqualTo(3);

        cancelled.cancel(false);
        assertThatThrownBy(timedOut.orTimeout(1, TimeUnit.MILLISECONDS)::join)
                .hasCauseInstanceOf(TimeoutException.class);
        await().until(() -> calls(publisher) == 1);
        publisher.close();

        assertThatThrownBy(() -> waiting.getNow(null)).hasMessageContaining("task \"last\", which may still run");
        await().until(() -> Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().contains(fleet.queue())));
    }

    private static int calls(Publisher publisher) {
        return ((KafkaPublisher) publisher).calls();
    }
}
