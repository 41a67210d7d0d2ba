package dev.sluice.acceptance.worker;

import static dev.sluice.acceptance.worker.TestQueue.QUICKLY;
import static dev.sluice.acceptance.worker.TestQueue.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.sluice.common.KafkaConnection;
import dev.sluice.common.TaskType;
import dev.sluice.consumer.Handler;
import dev.sluice.consumer.Ordering;
import dev.sluice.consumer.Verdict;
import dev.sluice.consumer.Worker;
import dev.sluice.producer.Publisher;
import dev.sluice.testkit.KafkaExtension;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Releases that change which unordered types there are, while the keys of an ordered type are retrying. */
@ExtendWith(KafkaExtension.class)
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class OrderingChangeTest {
    private static final int KEYS = 50;

    private final Runs ordered = new Runs();
    private final Runs unordered = new Runs();

    @AutoClose
    private final TestQueue queue;

    OrderingChangeTest(KafkaConnection kafka) {
        queue = new TestQueue(kafka, 1);
    }

    /** Each release is a list of its unordered types. */
    @ParameterizedTest
    @CsvSource({
        "ping, ping extra, ping extra",
        "ping extra, ping, ping",
        "ping, ping extra, ping other",
    })
    @Execution(CONCURRENT)
    void noFinishedTaskRunsAgain(String first, String second, String third) {
        try (var publisher = Publisher.connect(queue.kafka)) {
            for (int i = 0; i < KEYS; i++) {
                publisher.publish(type("mail").task("" + i).key("k" + i)).join();
                publisher.publish(type("ping").task("" + i).key("k" + i)).join();
                publisher
                        .publish(type("mail").task("" + (KEYS + i)).key("k" + i))
                        .join();
            }
        }

        for (String release : List.of(first, second)) {
            Set<String> retrying = ConcurrentHashMap.newKeySet();
            Worker worker = start(release, (value, task) -> {
                retrying.add(value);
                throw Verdict.retryAfter(Duration.ofMillis(300), "HTTP 503");
            });
            soon().until(() -> retrying.size() >= KEYS && unordered.count() >= KEYS);
            worker.close();
        }
        start(third, ordered.recording());
        queue.awaitEmpty();

        assertThat(unordered.count()).as("runs of the unordered tasks").isEqualTo(KEYS);
        unordered.assertEachOnceInKeyOrder(KEYS);
        ordered.assertEachOnceInKeyOrder(2 * KEYS);
    }

    private Worker start(String release, Handler<String> mail) {
        Worker.Builder worker = queue.worker().retry(QUICKLY.maxAttempts(1_000)).handle(type("mail"), mail);
        for (String name : release.split(" ", -1)) {
            worker.handle(type(name), unordered.recording(), type -> type.ordering(Ordering.NONE));
        }
        return queue.start(worker);
    }

    private TaskType<String> type(String name) {
        return TaskType.serde(queue.name, name, Serdes.String());
    }
}
