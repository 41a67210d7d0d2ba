package dev.sluice.acceptance.processes;

import static dev.sluice.acceptance.worker.TestQueue.bytes;
import static dev.sluice.acceptance.worker.TestQueue.soon;

import dev.sluice.acceptance.processes.ScriptedWorker.Action;
import dev.sluice.acceptance.worker.TestQueue;
import dev.sluice.admin.PartitionStatus;
import dev.sluice.common.KafkaConnection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.awaitility.core.ConditionFactory;

/** The worker processes of one queue. Closing it kills those that are left. */
public final class WorkerProcesses implements AutoCloseable {
    private final TestQueue queue;
    private final Path directory;
    private final List<WorkerProcess> lives = new ArrayList<>();

    WorkerProcesses(TestQueue queue, Path directory) {
        this.queue = queue;
        this.directory = directory;
    }

    /** Several JVMs can be starting at once on a busy machine. */
    public static ConditionFactory eventually() {
        return soon().atMost(Duration.ofMinutes(3)).pollInterval(Duration.ofMillis(100));
    }

    WorkerProcess start(KafkaConnection kafka) {
        String name = "worker-" + lives.size();
        Path journal = directory.resolve(name + ".journal");
        List<String> options = List.of("-Xmx96m", "-Dorg.slf4j.simpleLogger.log.org.apache.kafka=warn");
        String settings = Settings.save(kafka.with("client.id", name).settings(), directory);
        var command = Child.java(options, ScriptedWorker.class, settings, queue.name, journal.toString());
        lives.add(new WorkerProcess(Child.start(command, directory.resolve(name + ".log")), journal));
        return lives.get(lives.size() - 1);
    }

    /** Sends the tasks numbered from {@code first} to before {@code end}, to the partitions in turn. */
    void send(int first, int end, int partitions, IntFunction<Action> actionOf) {
        queue.send(IntStream.range(first, end)
                .mapToObj(i -> new ProducerRecord<>(
                        queue.name,
                        i % partitions,
                        bytes("k" + i % (100 * partitions)),
                        bytes(i + " " + actionOf.apply(i))))
                .toList());
    }

    /** Lets every waiting task finish. */
    void openGate() throws IOException {
        Files.createFile(directory.resolve(ScriptedWorker.GATE));
    }

    void awaitOwners(int count) {
        awaitOwners(queue, count);
    }

    /** Waits until just so many workers have partitions. */
    public static void awaitOwners(TestQueue queue, int count) {
        eventually()
                .until(() -> queue.sluice.status(queue.fleet).partitions().stream()
                                .map(PartitionStatus::owner)
                                .filter(Objects::nonNull)
                                .distinct()
                                .count()
                        == count);
    }

    void awaitEmpty() {
        eventually().until(() -> queue.sluice.isEmpty(queue.fleet));
    }

    List<Integer> started() {
        return lives.stream().flatMap(life -> life.started().stream()).toList();
    }

    /** Each task that succeeded, once, by number. */
    List<Integer> succeeded() {
        return lives.stream()
                .flatMap(life -> life.succeeded().stream())
                .distinct()
                .sorted()
                .toList();
    }

    @Override
    public void close() {
        lives.forEach(life -> life.process().kill());
    }
}
