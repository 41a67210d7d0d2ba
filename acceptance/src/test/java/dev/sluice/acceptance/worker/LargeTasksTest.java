package dev.sluice.acceptance.worker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.common.KafkaConnection;
import dev.sluice.consumer.Handler;
import dev.sluice.producer.Publisher;
import dev.sluice.testkit.KafkaExtension;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.slf4j.LoggerFactory;

/** Tasks that are tiny in Kafka and large in memory, so that one fetch holds far more than a worker's buffer. */
@ExtendWith(KafkaExtension.class)
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LargeTasksTest {
    private static final int TASKS = 3_000;
    private static final String PADDING = " ".repeat(100_000);
    private static final String PROBE = "this line shows that the test sees the log";

    @Test
    void allRunOnceInKeyOrderAndNoErrorIsLogged(KafkaConnection kafka) {
        var runs = new Runs();
        var log = new ByteArrayOutputStream();
        try (var queue = new TestQueue(kafka, 3)) {
            try (var publisher = Publisher.connect(kafka.with("compression.type", "zstd"))) {
                for (int i = 0; i < TASKS; i++) {
                    var unused = publisher.publish(queue.text.task(i + PADDING).key("k" + i % 50));
                }
            }
            Handler<String> record = runs.recording();

            PrintStream stderr = System.err;
            System.setErr(new PrintStream(log, true, UTF_8));
            try {
                LoggerFactory.getLogger("org.apache.kafka.clients").error(PROBE);
                var worker = queue.start(queue.worker()
                        .buffer(1_000, 8 << 20)
                        .handle(queue.text, (value, task) -> record.handle(value.strip(), task)));
                queue.awaitEmpty();
                worker.close();
            } finally {
                System.setErr(stderr);
            }
        }

        runs.assertEachOnceInKeyOrder(TASKS);
        // The broker shares this log, and a busy machine can make it complain.
        assertThat(log.toString(UTF_8)
                        .lines()
                        .filter(line -> line.matches(".*ERROR (dev.sluice|org.apache.kafka.clients).*")))
                .singleElement()
                .asString()
                .endsWith(PROBE);
    }
}
