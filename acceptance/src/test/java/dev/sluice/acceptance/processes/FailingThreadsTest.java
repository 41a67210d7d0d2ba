package dev.sluice.acceptance.processes;

import static dev.sluice.acceptance.worker.TestQueue.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.io.CleanupMode.ON_SUCCESS;

import dev.sluice.acceptance.worker.TestQueue;
import dev.sluice.cli.Main;
import dev.sluice.common.KafkaConnection;
import dev.sluice.common.SluiceException;
import dev.sluice.consumer.Handlers;
import dev.sluice.consumer.Verdict;
import dev.sluice.consumer.Worker;
import dev.sluice.testkit.KafkaExtension;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Headers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A worker whose own threads fail must end, and say so. */
@ExtendWith(KafkaExtension.class)
@Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class FailingThreadsTest {
    /** Kills the thread that hears of a dead letter, which is the producer's own. */
    public static final class Saboteur
            implements ProducerInterceptor<byte[], byte[]>, ConsumerInterceptor<byte[], byte[]> {
        @Override
        public void onAcknowledgement(RecordMetadata written, Exception error, Headers headers) {
            if (error == null && written.topic().endsWith(".dlq")) {
                throw new StackOverflowError("in the producer");
            }
        }

        @Override
        public ProducerRecord<byte[], byte[]> onSend(ProducerRecord<byte[], byte[]> record) {
            return record;
        }

        @Override
        public ConsumerRecords<byte[], byte[]> onConsume(ConsumerRecords<byte[], byte[]> records) {
            return records;
        }

        @Override
        public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

        @Override
        public void configure(Map<String, ?> settings) {}

        @Override
        public void close() {}
    }

    private final KafkaConnection kafka;

    @TempDir(cleanup = ON_SUCCESS)
    Path directory;

    FailingThreadsTest(KafkaConnection kafka) {
        this.kafka = kafka;
    }

    /** Small pieces fill the heap to its last byte. Large ones leave room for the worker, but not for a task. */
    @ParameterizedTest
    @ValueSource(ints = {16, 1_500_000})
    void aLeakEndsAJavaProgram(int bytes) {
        assertALeakEnds(bytes, LeakingWorker.class, queue -> List.of(kafka.bootstrapServers()));
    }

    @Test
    void aLeakEndsTheCommandAndItsHealthServer() throws IOException {
        Path jar = directory.resolve("handlers.jar");
        try (var out = new JarOutputStream(Files.newOutputStream(jar))) {
            out.putNextEntry(new JarEntry("META-INF/services/" + Handlers.class.getName()));
            out.write(LeakingWorker.class.getName().getBytes(UTF_8));
        }
        assertALeakEnds(
                16,
                Main.class,
                queue -> List.of("work", queue, "--handlers=" + jar, "--http-port=0", "-b", kafka.bootstrapServers()));
    }

    @Test
    void theDeathOfTheProducersThreadStopsTheWorker() {
        try (var queue = new TestQueue(kafka, 1)) {
            queue.send("k", "doomed");
            Worker worker = queue.start(Worker.builder(kafka.with("interceptor.classes", Saboteur.class.getName()))
                    .handle(queue.text, (value, task) -> {
                        throw Verdict.reject("no");
                    }));

            assertThatThrownBy(worker::awaitTermination)
                    .isInstanceOf(SluiceException.class)
                    .hasMessageContaining("in the producer");
            assertThat(worker.health().live()).isFalse();
        }
    }

    /** No setting runs code on these threads, so the test does what the JVM would at their death. */
    @ParameterizedTest
    @ValueSource(strings = {"kafka-coordinator-heartbeat-thread", "kafka-admin-client-thread"})
    void theDeathOfAnotherOfKafkasThreadsStopsTheWorker(String kind) {
        try (var queue = new TestQueue(kafka, 1)) {
            Worker worker = queue.start(
                    Worker.builder(kafka.with("client.id", queue.name)).handle(queue.text, (value, task) -> {}));

            soon().until(() -> {
                for (Thread thread : Thread.getAllStackTraces().keySet()) {
                    var handler = thread.getUncaughtExceptionHandler();
                    if (thread.getName().startsWith(kind) && thread.getName().contains(queue.name) && handler != null) {
                        handler.uncaughtException(thread, new OutOfMemoryError("pretend"));
                    }
                }
                return !worker.health().live();
            });

            assertThatThrownBy(worker::awaitTermination).hasMessageContaining("pretend");
        }
    }

    private void assertALeakEnds(int bytes, Class<?> main, Function<String, List<String>> arguments) {
        try (var queue = new TestQueue(kafka, 1)) {
            queue.sendNumbered(2_000, i -> null);
            List<String> options = List.of(
                    "-Xmx48m", "-D" + LeakingWorker.QUEUE + "=" + queue.name, "-D" + LeakingWorker.BYTES + "=" + bytes);
            var command = Child.java(options, main, arguments.apply(queue.name).toArray(String[]::new));
            try (Child worker = Child.start(command, directory.resolve("worker.log"))) {
                assertThat(worker.awaitExit()).as(worker.output()).isOne();
                assertThat(worker.output()).contains("took partitions");
            }
            assertThat(queue.deadLetters()).isEmpty();
        }
    }
}
