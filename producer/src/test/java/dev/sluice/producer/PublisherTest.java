package dev.sluice.producer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.common.KafkaConnection;
import dev.sluice.common.TaskType;
import dev.sluice.common.internal.wire.TaskHeaders;
import dev.sluice.testkit.KafkaExtension;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(KafkaExtension.class)
@Timeout(120)
class PublisherTest {
    record Email(String to, String body) {}

    private final KafkaConnection kafka;
    private final Cluster cluster;
    private final Publisher publisher;

    PublisherTest(KafkaConnection kafka) {
        this.kafka = kafka;
        this.cluster = new Cluster(kafka);
        this.publisher = Publisher.connect(kafka);
    }

    @AfterEach
    void disconnect() {
        publisher.close();
        cluster.close();
    }

    @Test
    void aTaskIsAPlainRecordAtThePlaceItsReceiptNames() {
        var send = TaskType.json("mail", "send", Email.class);

        Receipt receipt = publisher
                .publish(send.task(new Email("zoë", "hi"))
                        .key("u1")
                        .id("welcome-1")
                        .header("tenant", "acme"))
                .join();

        var record = cluster.read("mail").get(0);
        assertThat(receipt).isEqualTo(new Receipt("welcome-1", "mail", record.partition(), record.offset()));
        assertThat(record.key()).asString(UTF_8).isEqualTo("u1");
        assertThat(record.value()).asString(UTF_8).isEqualTo("{\"to\":\"zoë\",\"body\":\"hi\"}");
        assertThat(record.headers())
                .map(header -> header.key() + "=" + new String(header.value(), UTF_8))
                .containsExactly("sluice-v=1", "sluice-id=welcome-1", "sluice-type=send", "tenant=acme");
    }

    @Test
    void aBareTaskGetsAnIdAndAQueueThatKeepsIt() throws Exception {
        Receipt receipt = publisher
                .publish(TaskType.bytes("bare", null).task(new byte[] {1}))
                .join();

        var record = cluster.read("bare").get(0);
        assertThat(record.key()).isNull();
        assertThat(record.headers().lastHeader(TaskHeaders.TYPE)).isNull();
        assertThat(TaskHeaders.text(record.headers(), TaskHeaders.ID)).isEqualTo(receipt.id());
        assertThat(cluster.settings("bare").get("retention.ms"))
                .returns("-1", entry -> entry.value())
                .returns("DYNAMIC_TOPIC_CONFIG", entry -> entry.source().name());
    }

    @Test
    void closingStoresEverythingInOrderThroughASmallBuffer() {
        var numbers = TaskType.json("numbers", null, Integer.class);
        List<CompletableFuture<Receipt>> futures;
        try (var small = Publisher.builder(kafka).bufferBytes(20_000).connect()) {
            futures = IntStream.range(0, 5_000)
                    .mapToObj(n -> small.publish(numbers.task(n).key("k")))
                    .toList();
            Thread.currentThread().interrupt();
        }

        assertThat(Thread.interrupted()).isTrue();
        assertThat(futures).allMatch(future -> future.isDone() && !future.isCompletedExceptionally());
        assertThat(cluster.read("numbers"))
                .map(record -> Integer.parseInt(new String(record.value(), UTF_8)))
                .isEqualTo(IntStream.range(0, 5_000).boxed().toList());
    }

    @Test
    void morePartitionsThanTheClientHasBatchesForLoseNeitherTasksNorOrder() {
        var numbers = TaskType.json("crowded", null, Integer.class);
        List<CompletableFuture<Receipt>> futures;
        try (var crowded = Publisher.connect(kafka.with("batch.size", 128 << 10).with("buffer.memory", 512 << 10))) {
            futures = IntStream.range(0, 300)
                    .mapToObj(n -> crowded.publish(numbers.task(n).key("k" + n % 50)))
                    .toList();
        }

        assertThat(futures).allMatch(future -> future.isDone() && !future.isCompletedExceptionally());
        var byKey = cluster.read("crowded").stream()
                .map(record -> Integer.parseInt(new String(record.value(), UTF_8)))
                .collect(Collectors.groupingBy(n -> n % 50));
        assertThat(byKey.values())
                .hasSize(50)
                .allSatisfy(ofKey -> assertThat(ofKey).hasSize(6).isSorted());
    }

    @Test
    void anInvalidTaskIsRefusedAndCheckingSendsNothing() {
        var send = TaskType.json("checked", "send", Email.class).validatedBy(email -> {
            if (email.to().isEmpty()) {
                throw new IllegalArgumentException("to is\nempty");
            }
        });
        var bad = send.task(new Email("", "hi"));

        publisher.check(send.task(new Email("ann", "hi")));
        assertThatThrownBy(() -> publisher.check(bad)).isInstanceOf(InvalidTaskException.class);
        assertThatThrownBy(() -> publisher.publish(bad).join())
                .isInstanceOf(InvalidTaskException.class)
                .hasMessage("the task is not valid for checked/send: to is\\nempty");
        assertThat(cluster.read("checked")).isEmpty();
    }

    @Test
    void aPayloadThatCannotBeEncodedIsRefused() {
        var serde = Serdes.<String>serdeFrom(
                (topic, text) -> {
                    throw new IllegalStateException("no schema");
                },
                (topic, bytes) -> "");

        assertThatThrownBy(() ->
                        publisher.check(TaskType.serde("avro", null, serde).task("x")))
                .isInstanceOf(InvalidTaskException.class)
                .hasMessage("cannot encode the task for avro: IllegalStateException: no schema");
    }

    @Test
    void whatPassesTheSizeCheckIsTakenByTheTopic() throws Exception {
        cluster.limit("narrow", 2_000);
        var blob = TaskType.bytes("narrow", "blob");
        int size = 2_000;
        while (!passes(blob, size)) {
            size -= 10;
        }
        var largest = blob.task(new byte[size]);

        var futures =
                IntStream.range(0, 50).mapToObj(n -> publisher.publish(largest)).toList();

        assertThat(size).isGreaterThan(1_750);
        assertThat(futures).map(future -> future.join().offset()).isSorted().hasSize(50);
    }

    @Test
    void aTaskTooLargeForItsTopicGoesOnceTheLimitIsRaised() throws Exception {
        var task = TaskType.bytes("wide", null).task(new byte[3_000_000]);
        try (var small = Publisher.builder(kafka).bufferBytes(1_000).connect()) {
            assertThatThrownBy(() -> small.publish(task).join())
                    .isInstanceOf(TaskTooLargeException.class)
                    .hasMessageContainingAll("queue wide is limited to 1048588", "max.message.bytes");

            cluster.limit("wide", 4_000_000);
            small.publish(task).join();
        }

        assertThat(cluster.read("wide")).map(record -> record.value().length).containsExactly(3_000_000);
    }

    @Test
    void aChosenSizeLimitCountsHeadersToo() {
        var task = TaskType.bytes("limited", null).task(new byte[100]);
        try (var limited = Publisher.builder(kafka).maxTaskBytes(500).connect()) {
            limited.check(task);
            assertThatThrownBy(() -> limited.check(task.header("note", new byte[400])))
                    .isInstanceOf(TaskTooLargeException.class)
                    .hasMessageContainingAll("limited to 500", "maxTaskBytes");
        }
    }

    @Test
    void publishersShareARegistry() {
        var registry = new SimpleMeterRegistry();
        var task = TaskType.bytes("metered", null).task(new byte[1]);
        try (var first = Publisher.builder(kafka).metrics(registry).connect();
                var second = Publisher.builder(kafka).metrics(registry).connect()) {
            first.publish(task).join();
            second.publish(task).join();

            assertThat(registry.get("sluice.publisher.buffer").gauges())
                    .map(gauge -> gauge.value())
                    .containsExactly(0.0, 0.0);
            assertThat(registry.get("kafka.producer.record.send.total").meters())
                    .hasSize(2);
        }

        assertThat(registry.get("sluice.published")
                        .tags("queue", "metered", "outcome", "acknowledged")
                        .counter()
                        .count())
                .isEqualTo(2);
        assertThat(registry.find("sluice.publisher.buffer").gauges()).isEmpty();
    }

    @Test
    void aClosedPublisherRefusesTasks() {
        publisher.close();

        assertThatThrownBy(() -> publisher
                        .publish(TaskType.bytes("late", null).task(new byte[0]))
                        .join())
                .hasMessage("the publisher is closed");
    }

    private boolean passes(TaskType<byte[]> type, int size) {
        try {
            publisher.check(type.task(new byte[size]));
            return true;
        } catch (TaskTooLargeException e) {
            return false;
        }
    }
}
