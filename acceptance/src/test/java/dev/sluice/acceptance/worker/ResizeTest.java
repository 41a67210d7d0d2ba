package dev.sluice.acceptance.worker;

import static dev.sluice.acceptance.worker.TestQueue.QUICKLY;
import static dev.sluice.acceptance.worker.TestQueue.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.admin.DeadLetterFilter;
import dev.sluice.admin.Selection;
import dev.sluice.common.Fleet;
import dev.sluice.common.KafkaConnection;
import dev.sluice.common.TaskType;
import dev.sluice.common.internal.wire.KeyHash;
import dev.sluice.common.internal.wire.Resize;
import dev.sluice.consumer.Handler;
import dev.sluice.consumer.Worker;
import dev.sluice.producer.Publisher;
import dev.sluice.producer.Receipt;
import dev.sluice.testkit.KafkaExtension;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(KafkaExtension.class)
class ResizeTest {
    private static final int ROUNDS = 100;

    private final KafkaConnection kafka;

    /** Its workers see new partitions sooner than by default. */
    private final KafkaConnection watchful;

    /** Tasks are "key number", and this is what ran, in order of its end. */
    private final List<String> ran = Collections.synchronizedList(new ArrayList<>());

    ResizeTest(KafkaConnection kafka) {
        this.kafka = kafka;
        this.watchful = kafka.with("metadata.max.age.ms", 300).with("heartbeat.interval.ms", 200);
    }

    @Test
    void twentyThousandLiveTasksKeepKeyOrderFromFourPartitionsToEight() {
        try (TestQueue queue = new TestQueue(kafka, 4);
                Publisher publisher = Publisher.connect(kafka)) {
            // Slower than the publisher, so that the old partitions have a backlog when the keys move.
            AtomicBoolean slow = new AtomicBoolean(true);
            AtomicInteger firstMoved = new AtomicInteger(ROUNDS);
            for (int i = 0; i < 2; i++) {
                queue.start(queue.worker().concurrency(8).handle(queue.text, (payload, task) -> {
                    Thread.sleep(slow.get() && Integer.parseInt(payload.split(" ")[1]) < firstMoved.get() ? 30 : 0);
                    ran.add(payload);
                }));
            }
            for (int round = 0; round < ROUNDS; round++) {
                List<CompletableFuture<Receipt>> sent = new ArrayList<>();
                for (int key = 0; key < 200; key++) {
                    sent.add(publisher.publish(
                            queue.text.task("k" + key + " " + round).key("k" + key)));
                }
                if (round == 40) {
                    queue.sluice.resize(queue.name, 8);
                } else if (round > 40 && round < firstMoved.get()) {
                    if (sent.stream().anyMatch(task -> task.join().partition() >= 4)) {
                        firstMoved.set(round);
                    }
                    // Spreads the rest over the time that the publisher takes to switch.
                    LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
                }
            }
            assertThat(firstMoved)
                    .as("the round in which the publisher switched")
                    .hasValueLessThan(ROUNDS);
            publisher.flush();
            // The old partitions stay slow until each new one has run a task that lies behind all its others.
            IntStream.range(4, 8).forEach(partition -> send(queue, partition, 0, "probe" + partition));
            soon().until(() -> IntStream.range(4, 8).allMatch(partition -> ran.contains("probe" + partition + " 0")));
            slow.set(false);
            queue.awaitEmpty();

            assertThat(Set.copyOf(ran)).hasSize(20_000 + 4);
            assertThat(outOfOrder()).isZero();
            assertThat(queue.topics
                            .describe(queue.fleet.readyTopic())
                            .orElseThrow()
                            .partitions())
                    .hasSize(8);
        }
    }

    @Test
    void aRetryingKeyHoldsBackOnlyItselfThroughTwoResizesAndARestart() {
        try (TestQueue queue = new TestQueue(watchful, 1)) {
            String stuck = keyIn(3, 4, "stuck");
            String free = keyIn(3, 4, "free");
            AtomicBoolean broken = new AtomicBoolean(true);
            Supplier<Worker.Builder> worker = () -> queue.worker()
                    .retry(QUICKLY.maxAttempts(1_000_000).maxBackoff(Duration.ofMillis(100)))
                    .handle(queue.text, (payload, task) -> {
                        if (broken.get() && payload.equals(stuck + " 0")) {
                            throw new IllegalStateException("not yet");
                        }
                        ran.add(payload);
                    });
            Worker first = queue.start(worker.get());
            send(queue, 0, 0, stuck, free);
            queue.sluice.resize(queue.name, 2);
            send(queue, 1, 1, stuck, free);
            queue.sluice.resize(queue.name, 4);
            send(queue, 3, 2, stuck, free);
            soon().until(() -> ran.contains(free + " 2"));

            first.close();
            queue.start(worker.get());
            send(queue, 3, 3, stuck, free);
            soon().until(() -> ran.contains(free + " 3"));
            assertThat(ran).noneMatch(task -> task.startsWith(stuck));

            broken.set(false);
            queue.awaitEmpty();
            assertThat(ran).hasSize(8);
            assertThat(outOfOrder()).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"down", "later"})
    void aFleetThatMissedTheResizeKeepsOrderToo(String group) {
        String name = "q-" + UUID.randomUUID();
        try (TestQueue other = new TestQueue(watchful, 1)) {
            // The queue has no default fleet.
            Fleet fleet = Fleet.of(name, group + name);
            other.topics.ensureQueue(name, 1);
            if (group.equals("down")) {
                other.sluice.create(fleet, 1);
            }
            String key = keyIn(1, 2, "k");
            other.send(List.of(record(name, 0, key, 0)));
            other.sluice.resize(name, 2);
            other.send(List.of(record(name, 1, key, 1), record(name, 1, "probe", 0)));

            other.start(other.worker()
                    .group(fleet.group())
                    .handle(TaskType.serde(name, null, Serdes.String()), waitingForProbe(key)));

            soon().until(() -> ran.size() == 3);
            assertThat(ran).containsExactly("probe 0", key + " 0", key + " 1");
            assertThat(other.sluice.fleets())
                    .filteredOn(found -> found.queue().equals(name))
                    .containsExactly(fleet);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void partitionsFromKafkasOwnToolsKeepOrder(boolean readyTopicToo) {
        try (TestQueue queue = new TestQueue(watchful, 2)) {
            String key = keyIn(2, 4, "k");
            Worker.Builder worker = queue.worker().concurrency(2).handle(queue.text, waitingForProbe(key));
            send(queue, 0, 0, key);
            if (readyTopicToo) {
                queue.start(worker);
                soon().until(() -> queue.committed(0) != null);
                queue.topics.grow(queue.fleet.readyTopic(), 4);
            }
            queue.topics.awaitLeaders(queue.topics.grow(queue.name, 4));
            send(queue, 2, 1, key, "probe");
            if (!readyTopicToo) {
                queue.start(worker);
            }

            soon().until(() -> ran.size() == 3);
            assertThat(ran).containsExactly("probe 1", key + " 0", key + " 1");
        }
    }

    @Test
    void aMovedKeysRedriveAndDelayedTaskFollowItAndWaitTheirTurn() {
        try (TestQueue queue = new TestQueue(watchful, 1);
                Publisher publisher = Publisher.connect(kafka)) {
            String key = keyIn(1, 2, "k");
            AtomicBoolean rejects = new AtomicBoolean(true);
            Handler<String> waiting = waitingForProbe(key);
            queue.start(queue.worker().retry(QUICKLY.maxAttempts(1)).handle(queue.text, (payload, task) -> {
                if (rejects.getAndSet(false)) {
                    throw new IllegalStateException("dies once");
                }
                waiting.handle(payload, task);
            }));
            send(queue, 0, 1, key);
            send(queue, 0, 0, key);
            soon().until(() -> queue.deadLetters().size() == 1);
            queue.sluice.resize(queue.name, 2);
            soon().until(() -> queue.committed(1) != null);

            queue.sluice.deadLetters(queue.fleet).select(DeadLetterFilter.all()).redrive(Selection.Pace.UNLIMITED);
            publisher
                    .publish(queue.text.task(key + " 2").key(key).delay(Duration.ofSeconds(1)))
                    .join();
            soon().until(() -> queue.read(queue.name).size() == 3);
            send(queue, 1, 0, "probe");

            soon().until(() -> ran.size() == 4);
            assertThat(ran).containsExactly("probe 0", key + " 0", key + " 1", key + " 2");
            assertThat(queue.read(queue.fleet.readyTopic()))
                    .extracting(ConsumerRecord::partition)
                    .containsExactly(1);
            assertThat(queue.read(queue.name))
                    .filteredOn(task -> task.partition() == 1)
                    .hasSize(2);
        }
    }

    @Test
    void aResizeThatIsOverIsClosedAndLeavesNoThread() {
        try (TestQueue queue = new TestQueue(watchful, 1)) {
            String key = keyIn(1, 2, "k");
            send(queue, 0, 0, key);
            queue.sluice.resize(queue.name, 2);
            TopicDescription topic = queue.topics.describe(queue.name).orElseThrow();
            queue.topics
                    .resizes()
                    .write(
                            queue.fleet,
                            Resize.open(topic.topicId(), 1, Instant.now().minusSeconds(400)));
            send(queue, 1, 1, key, "probe");

            queue.start(queue.worker().concurrency(2).handle(queue.text, waitingForProbe(key)));

            soon().until(() -> ran.size() == 3);
            assertThat(ran).containsExactly("probe 1", key + " 0", key + " 1");
            assertThat(queue.topics.resizes().read(queue.fleet, topic).resizes())
                    .extracting(Resize::queueEnds)
                    .containsExactly(List.of(1L));
            soon().until(() -> Thread.getAllStackTraces().keySet().stream()
                    .noneMatch(thread -> thread.getName().equals("sluice-resize-" + queue.name)));
        }
    }

    /** The key's first task ends only after a task that lies behind its second. */
    private Handler<String> waitingForProbe(String key) {
        CountDownLatch probed = new CountDownLatch(1);
        return (payload, task) -> {
            if (payload.equals(key + " 0")) {
                probed.await();
            }
            ran.add(payload);
            if (payload.startsWith("probe")) {
                probed.countDown();
            }
        };
    }

    /** Tasks that first ran after a later task of their key. */
    private long outOfOrder() {
        Map<String, Integer> highest = new HashMap<>();
        return List.copyOf(ran).stream()
                .distinct()
                .map(task -> task.split(" "))
                .filter(task -> highest.merge(task[0], Integer.valueOf(task[1]), Math::max) > Integer.parseInt(task[1]))
                .count();
    }

    private static String keyIn(int partition, int partitions, String prefix) {
        return IntStream.iterate(0, n -> n + 1)
                .mapToObj(n -> prefix + n)
                .filter(key -> KeyHash.MURMUR2.partitionOf(TestQueue.bytes(key), partitions) == partition)
                .findFirst()
                .orElseThrow();
    }

    private static void send(TestQueue queue, int partition, int number, String... keys) {
        queue.send(Arrays.stream(keys)
                .map(key -> record(queue.name, partition, key, number))
                .toList());
    }

    private static ProducerRecord<byte[], byte[]> record(String topic, int partition, String key, int number) {
        return new ProducerRecord<>(topic, partition, TestQueue.bytes(key), TestQueue.bytes(key + " " + number));
    }
}
