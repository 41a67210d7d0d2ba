package dev.sluice.acceptance.worker;

import static dev.sluice.acceptance.worker.FlowTest.fleetOfTwo;
import static dev.sluice.acceptance.worker.TestQueue.QUICKLY;
import static dev.sluice.acceptance.worker.TestQueue.header;
import static dev.sluice.acceptance.worker.TestQueue.soon;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.common.KafkaConnection;
import dev.sluice.common.Task;
import dev.sluice.common.TaskType;
import dev.sluice.common.internal.wire.TaskHeaders;
import dev.sluice.consumer.Handler;
import dev.sluice.consumer.ProcessHandler;
import dev.sluice.consumer.Worker;
import dev.sluice.producer.Publisher;
import dev.sluice.testkit.KafkaExtension;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(KafkaExtension.class)
@Timeout(300)
class MixedRunTest {
    private static final int TASKS = 100_000;
    private static final int POOL_SIZE = 2;
    private static final String CHILD = """
            while read -r line; do case "$line" in
              *crash*) kill -9 $$;;
              *hang*) sleep 600;;
              *) echo "${line%%,*},\\"ok\\":true}";;
            esac; done""";

    private final Set<String> succeeded = ConcurrentHashMap.newKeySet();
    private final LinkedBlockingQueue<String> toCancel = new LinkedBlockingQueue<>();

    @Test
    void timeoutsCrashesAndCancelsLeaveNothingBehind(KafkaConnection kafka) throws InterruptedException {
        Set<Thread> threadsBefore = Thread.getAllStackTraces().keySet();
        Set<ProcessHandle> childrenBefore =
                ProcessHandle.current().descendants().collect(toSet());
        try (var onePool = ProcessHandler.pool(CHILD, POOL_SIZE);
                var otherPool = ProcessHandler.pool(CHILD, POOL_SIZE);
                var queue = new TestQueue(kafka, 4);
                var publisher = Publisher.connect(kafka)) {
            var pools = List.of(onePool, otherPool).iterator();
            var registries = List.of(new SimpleMeterRegistry(), new SimpleMeterRegistry());
            var meters = registries.iterator();
            var workers = fleetOfTwo(queue, 2, () -> worker(queue, pools.next()).metrics(meters.next()));
            long idleChildren = childrenSince(childrenBefore).count();

            for (int i = 0; i < TASKS; i++) {
                var unused = publisher.publish(task(queue, i).id("t" + i).key("k" + i % 9_973));
            }
            publisher.flush();
            for (int i = 0; i < 50; i++) {
                queue.sluice.cancel(queue.fleet, toCancel.take());
            }
            queue.awaitEmpty();

            assertThat(queue.deadLetters().stream().collect(groupingBy(d -> header(d, TaskHeaders.REASON), counting())))
                    .isEqualTo(Map.of("timeout", 102L, "crashed", 5L));
            assertThat(succeeded).hasSize(TASKS - 102 - 5 - 50);
            soon().untilAsserted(() -> {
                assertThat(workers).map(Worker::health).allSatisfy(health -> {
                    assertThat(health.live()).isTrue();
                    assertThat(health.busySlots()).isZero();
                    assertThat(health.bufferedTasks()).isZero();
                    assertThat(health.bufferedBytes()).isZero();
                });
                assertThat(registries)
                        .allMatch(metrics ->
                                metrics.get("sluice.retrying").gauge().value() == 0);
                assertThat(threadsSince(threadsBefore)).noneMatch(MixedRunTest::isInAnAttempt);
                assertThat(childrenSince(childrenBefore).count()).isEqualTo(idleChildren);
            });
        }
        soon().untilAsserted(() -> {
            assertThat(threadsSince(threadsBefore)).isEmpty();
            assertThat(childrenSince(childrenBefore)).isEmpty();
        });
    }

    /** A hundred time out in Java and two in a child, five kill their child, and fifty wait to be cancelled. */
    private static Task<String> task(TestQueue queue, int i) {
        if (i % 1_000 == 1) {
            return type(queue, "slow").task("");
        }
        if (i % 2_000 == 2) {
            return type(queue, "endless").task("").track();
        }
        if (i % 500 == 3) {
            return type(queue, "child").task(i % 50_000 == 503 ? "hang" : i % 20_000 == 10_003 ? "crash" : "fine");
        }
        return type(queue, "quick").task("");
    }

    private Worker.Builder worker(TestQueue queue, ProcessHandler pool) {
        var never = new CountDownLatch(1);
        Handler<byte[]> inChild = (payload, task) -> {
            pool.handle(payload, task);
            succeeded.add(task.id());
        };
        return Worker.builder(queue.kafka)
                .retry(QUICKLY.maxAttempts(2))
                .handle(type(queue, "quick"), (text, task) -> succeeded.add(task.id()))
                .handle(type(queue, "slow"), (text, task) -> never.await(), type -> type.timeout(Duration.ofMillis(20)))
                .handle(type(queue, "endless"), (text, task) -> {
                    toCancel.add(task.id());
                    never.await();
                })
                .handle(
                        TaskType.bytes(queue.name, "child"),
                        inChild,
                        type -> type.concurrency(POOL_SIZE).timeout(Duration.ofSeconds(3)));
    }

    private static TaskType<String> type(TestQueue queue, String name) {
        return TaskType.json(queue.name, name, String.class);
    }

    private static Stream<ProcessHandle> childrenSince(Set<ProcessHandle> before) {
        return ProcessHandle.current().descendants().filter(child -> !before.contains(child));
    }

    /** Sluice's own and its Kafka clients'. */
    private static Stream<Thread> threadsSince(Set<Thread> before) {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !before.contains(thread) && thread.getName().contains("sluice"));
    }

    /** An idle thread stays in its pool for a while, which is no leak. */
    private static boolean isInAnAttempt(Thread thread) {
        return Arrays.stream(thread.getStackTrace())
                .anyMatch(frame -> frame.getClassName().matches("dev\\.sluice\\.consumer\\.run\\.(Runner|Attempt).*"));
    }
}
