package dev.sluice.acceptance.worker;

import static dev.sluice.acceptance.worker.TestQueue.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.consumer.Handler;
import dev.sluice.consumer.Verdict;
import dev.sluice.consumer.Worker;
import dev.sluice.testkit.EmbeddedBroker;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** A broker stores a commit as one batch, so a low limit on batches stands in for hundreds of partitions. */
class LargeCommitsTest {
    private static final int PARTITIONS = 24;
    private static final int TASKS = 100 * PARTITIONS;

    @Test
    void checkpointsTooLargeForOneCommitAreCommittedInSeveral() {
        try (var broker = EmbeddedBroker.builder()
                        .setting("message.max.bytes", 32 << 10)
                        .start();
                var queue = new TestQueue(broker.connection(), PARTITIONS)) {
            var starts = new AtomicInteger();
            Handler<String> failing = (value, task) -> {
                starts.incrementAndGet();
                if (!value.equals("quick")) {
                    throw Verdict.retryAfter(Duration.ofHours(1), "later");
                }
            };
            Worker first = queue.start(Worker.builder(queue.kafka).handle(queue.text, failing));
            for (int i = 0; i < TASKS; i++) {
                var unused = queue.producer.send(new ProducerRecord<>(
                        queue.name, i % PARTITIONS, TestQueue.bytes("k" + i), TestQueue.bytes("failing")));
            }
            soon().pollInterval(Duration.ofMillis(500))
                    .until(() -> queue.sluice.status(queue.fleet).retrying() == TASKS);
            first.close();

            queue.start(Worker.builder(queue.kafka).handle(queue.text, failing));
            queue.send("another", "quick");
            soon().pollInterval(Duration.ofMillis(500))
                    .until(() -> queue.sluice.status(queue.fleet).backlog() == TASKS);
            assertThat(starts).hasValue(TASKS + 1);
        }
    }
}
