package dev.sluice.producer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.sluice.common.KafkaConnection;
import dev.sluice.common.Task;
import dev.sluice.common.TaskType;
import dev.sluice.common.internal.wire.TaskHeaders;
import dev.sluice.testkit.EmbeddedBroker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A key's tasks are stored in order or not at all, whatever Kafka does. */
@Timeout(240)
class KeyOrderTest {
    private static final Duration SLOW = Duration.ofMinutes(2);

    private static EmbeddedBroker broker;

    private final String queue = "q-" + UUID.randomUUID();
    private final TaskType<byte[]> type = TaskType.bytes(queue, null);

    @BeforeAll
    static void start() {
        broker = EmbeddedBroker.builder().start();
    }

    @AfterAll
    static void stop() {
        broker.close();
    }

    /** With "none" Kafka's client takes tasks all through an outage, and with "rebootstrap" only at its start. */
    @ParameterizedTest
    @ValueSource(strings = {"rebootstrap", "none"})
    void laterTasksOfAKeyFailWithTheOneThatOutlastsItsTime(String recovery) throws Exception {
        KafkaConnection impatient = impatient().with("metadata.recovery.strategy", recovery);
        List<Task<byte[]>> tasks = List.of(
                task("1", 10_000),
                task("2", 10_000),
                task("3", 10_000).track(),
                task("4", 10_000).delay(Duration.ofHours(1)),
                task("5", 10_000),
                task("waited-for-room", 20_000));
        Queue<String> failed = new ConcurrentLinkedQueue<>();
        try (var publisher = Publisher.builder(impatient.with("batch.size", 16_384))
                .bufferBytes(60_000)
                .connect()) {
            tasks.forEach(publisher::check);
            store(publisher, task("0", 1));
            broker.stop();

            List<CompletableFuture<Receipt>> futures = new ArrayList<>();
            try {
                futures.add(publisher.publish(tasks.get(0)));
                await().during(Duration.ofSeconds(1))
                        .until(() -> !futures.get(0).isDone());
                tasks.subList(1, 5).forEach(task -> futures.add(publisher.tryPublish(task)));
                for (int i = 0; i < 5; i++) {
                    String id = tasks.get(i).id();
                    var unused = futures.get(i).whenComplete((receipt, error) -> failed.add(id));
                }
                futures.add(publisher.publish(tasks.get(5)));
                await().atMost(SLOW).until(futures.get(0)::isDone);
                assertThat(futures).allSatisfy(future -> assertThat(future).failsWithin(SLOW));
            } finally {
                broker.restart();
            }
            publisher.flush();

            assertThat(failed).containsSubsequence("1", "2", "3", "5");
            assertThatThrownBy(futures.get(0)::join).hasMessageContaining("may or may not have it");
            assertThatThrownBy(futures.get(5)::join)
                    .hasMessageContainingAll("waited-for-room", "not sent", "the earlier task 1 of its key failed");
            assertThat(stored()).containsOnly("0");

            store(publisher, task("1", 1));
            publisher.publish(task("2", 1)).join();
            assertThat(stored().stream().distinct()).containsExactly("0", "1", "2");
        }
    }

    @Test
    void aTaskThatTheBrokerRefusesTakesItsKeysLaterTasksWithItAndNoOthers() throws Exception {
        limit(2_000);
        try (var publisher =
                Publisher.builder(broker.connection()).maxTaskBytes(100_000).connect()) {
            publisher.publish(task("0", 1)).join();
            broker.stop();
            var refused = publisher.publish(task("large", 3_000));
            var later = publisher.publish(task("later", 1));
            var other = publisher.publish(task("other", 1).key("other"));
            var again = refused.exceptionallyCompose(error -> publisher.publish(task("smaller", 1)));
            broker.restart();

            again.join();
            other.join();
            assertThatThrownBy(later::join).hasMessageContaining("the earlier task large of its key failed");
            assertThat(stored()).containsExactly("0", "other", "smaller");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTopicThatTakesLessThanABatchGetsEveryTaskInOrder(boolean withoutWaiting) throws Exception {
        limit(65_536);
        List<String> ids = IntStream.range(0, 16).mapToObj(Integer::toString).toList();
        KafkaConnection kafka = broker.connection()
                .with("batch.size", 128 << 10)
                .with("request.timeout.ms", 20_000)
                .with("delivery.timeout.ms", 30_000);
        try (var publisher = Publisher.connect(kafka)) {
            var futures = ids.stream()
                    .map(id -> task(id, 10_000))
                    .map(task -> withoutWaiting ? publisher.tryPublish(task) : publisher.publish(task))
                    .toList();

            futures.forEach(CompletableFuture::join);
        }

        assertThat(stored()).isEqualTo(ids);
    }

    @Test
    void aQueueWithALowLimitCostsAnotherQueueNoTaskAndNoOrder() throws Exception {
        var narrow = TaskType.bytes(queue + "-narrow", null).task(new byte[1]);
        try (var cluster = new Cluster(broker.connection())) {
            cluster.limit(narrow.type().queue(), 2_000);
        }
        List<String> ids =
                IntStream.range(0, 20_000).mapToObj(Integer::toString).toList();
        try (var publisher = Publisher.connect(broker.connection())) {
            List<CompletableFuture<Receipt>> futures = new ArrayList<>();
            for (String id : ids) {
                futures.add(publisher.publish(task(id, 1)));
                if (id.equals("100")) {
                    futures.add(publisher.tryPublish(narrow));
                }
            }

            futures.forEach(CompletableFuture::join);
        }

        assertThat(stored()).isEqualTo(ids);
    }

    private Task<byte[]> task(String id, int bytes) {
        return type.task(new byte[bytes]).key("k").id(id);
    }

    private static KafkaConnection impatient() {
        return broker.connection().with("request.timeout.ms", 4_000).with("delivery.timeout.ms", 4_000);
    }

    /** A busy machine can miss a short timeout with the broker up. */
    private static void store(Publisher publisher, Task<byte[]> task) {
        await().atMost(SLOW)
                .ignoreExceptions()
                .until(() -> publisher.publish(task).join() != null);
    }

    private void limit(int bytes) throws Exception {
        try (var cluster = new Cluster(broker.connection())) {
            cluster.limit(queue, bytes);
        }
    }

    private List<String> stored() {
        try (var cluster = new Cluster(broker.connection())) {
            return cluster.read(queue).stream()
                    .map(record -> TaskHeaders.text(record.headers(), TaskHeaders.ID))
                    .toList();
        }
    }
}
