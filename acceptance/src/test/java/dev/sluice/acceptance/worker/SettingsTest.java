package dev.sluice.acceptance.worker;

import static dev.sluice.acceptance.worker.TestQueue.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.common.FleetSettings;
import dev.sluice.common.KafkaConnection;
import dev.sluice.common.TaskType;
import dev.sluice.common.internal.wire.Control;
import dev.sluice.consumer.Handlers;
import dev.sluice.consumer.ProcessHandler;
import dev.sluice.consumer.Worker;
import dev.sluice.testkit.KafkaExtension;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** A concurrency and a rate that are set while the fleet runs. */
@ExtendWith(KafkaExtension.class)
@Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SettingsTest {
    private static final String ISOLATED = "settings-isolated";
    private static final FleetSettings NONE = FleetSettings.NONE;

    /** Leaves a file named after its process in the folder that is its payload, and waits for the file "go". */
    public static final class Waiting implements Handlers {
        @Override
        public void register(Worker.Builder worker) {
            worker.handle(TaskType.serde(ISOLATED, null, Serdes.String()), (folder, task) -> {
                Files.writeString(
                        Path.of(folder, Long.toString(ProcessHandle.current().pid())), "");
                while (!Files.exists(Path.of(folder, "go"))) {
                    Thread.sleep(20);
                }
            });
        }
    }

    @Test
    void concurrencyGoesUpAndDownWithoutInterruptingATaskAndOutlivesTheWorker(KafkaConnection kafka) {
        try (var queue = new TestQueue(kafka, 2)) {
            var finish = new Semaphore(0);
            var running = new AtomicInteger();
            List<Integer> runningAtStart = new CopyOnWriteArrayList<>();
            Worker.Builder builder = queue.worker().concurrency(3).handle(queue.text, (value, task) -> {
                runningAtStart.add(running.incrementAndGet());
                finish.acquire();
                running.decrementAndGet();
            });
            queue.sendNumbered(30, i -> "k" + i);
            Worker first = queue.start(builder);
            soon().until(() -> running.get() == 3);

            queue.sluice.set(queue.fleet, NONE.withConcurrency(8));
            soon().until(() -> running.get() == 8);
            assertThat(queue.gauge("sluice.slots")).isEqualTo(8);
            soon().until(() -> queue.sluice.status(queue.fleet).members().get(0).concurrency() == 8);

            queue.sluice.set(queue.fleet, NONE.withConcurrency(1));
            soon().until(() -> first.health().concurrency() == 1);
            assertThat(first.health().busySlots()).isEqualTo(8);
            finish.release(30);
            queue.awaitEmpty();
            assertThat(runningAtStart).hasSize(30);
            assertThat(runningAtStart.subList(8, 30)).containsOnly(1);

            first.close();
            queue.sendNumbered(30, i -> "k" + i);
            Worker second = queue.start(builder);
            soon().until(() -> running.get() > 0);
            assertThat(second.health().concurrency()).isEqualTo(1);
            assertThat(second.health().busySlots()).isEqualTo(1);

            queue.sluice.reset(queue.fleet);
            soon().until(() -> running.get() == 3);
            assertThat(second.health().concurrency()).isEqualTo(3);
            finish.release(30);
        }
    }

    @Test
    void aRateComesAndGoesOnWorkersThatHaveNoneOfTheirOwn(KafkaConnection kafka) {
        try (var queue = new TestQueue(kafka, 2)) {
            var starts = new AtomicInteger();
            var registries = List.of(new SimpleMeterRegistry(), new SimpleMeterRegistry());
            IntFunction<Worker> start = n -> queue.start(Worker.builder(kafka)
                    .metrics(registries.get(n))
                    .handle(queue.text, (value, task) -> starts.incrementAndGet()));
            IntToDoubleFunction share =
                    n -> registries.get(n).get("sluice.rate.share").gauge().value();
            Worker first = start.apply(0);
            soon().until(() -> first.health().ready());
            assertThat(demands(queue)).isEmpty();

            long began = System.nanoTime();
            queue.sluice.set(queue.fleet, NONE.withRate(40));
            soon().until(() -> share.applyAsDouble(0) == 40);
            queue.sendNumbered(20_000, i -> "k" + i);
            var unused = start.apply(1);
            soon().until(() -> share.applyAsDouble(0) == 20 && share.applyAsDouble(1) == 20 && starts.get() > 0);
            // A slow machine can only lower the rate, so only the upper bound is checked.
            assertThat((double) starts.get()).isLessThan(44 * (System.nanoTime() - began) / 1e9 + 20);

            queue.sluice.set(queue.fleet, NONE.withRate(100));
            soon().until(() -> share.applyAsDouble(0) == 50 && share.applyAsDouble(1) == 50);

            queue.sluice.reset(queue.fleet);
            queue.awaitEmpty();
            assertThat(List.of(share.applyAsDouble(0), share.applyAsDouble(1))).containsOnly(Double.NaN);
            soon().until(() -> demands(queue).stream()
                            .filter(demand -> demand.perSecond() < 0)
                            .count()
                    == 2);

            queue.sluice.set(queue.fleet, NONE.withRate(10));
            soon().until(() -> share.applyAsDouble(0) == 5 && share.applyAsDouble(1) == 5);
        }
    }

    @Test
    void aResetBringsBackTheWorkersOwnRate(KafkaConnection kafka) {
        try (var queue = new TestQueue(kafka, 1)) {
            queue.sluice.set(queue.fleet, NONE.withRate(500));
            queue.start(queue.worker()
                    .queue(queue.name, options -> options.rate(7))
                    .handle(queue.text, (value, task) -> {}));
            soon().until(() -> queue.gauge("sluice.rate.share") == 500);

            queue.sluice.reset(queue.fleet);

            soon().until(() -> queue.gauge("sluice.rate.share") == 7);
        }
    }

    @Test
    void aPoolOfProcessesFollowsTheConcurrencyUpToItsOwnLimit(KafkaConnection kafka, @TempDir Path folder)
            throws IOException {
        String script = "cd '" + folder + "'; while read -r task; do : >$$; until [ -e go ]; do sleep 0.05; done;"
                + " echo \"${task%%,*},\\\"ok\\\":true}\"; done";
        try (var pool = ProcessHandler.pool(script, 1);
                var queue = new TestQueue(kafka, 1)) {
            Worker worker = queue.start(queue.worker().concurrency(1).handle(TaskType.bytes(queue.name, null), pool));
            growsAndShrinks(queue, folder, 3);

            queue.sluice.set(queue.fleet, NONE.withConcurrency(5_000));
            soon().until(() -> worker.health().concurrency() == 1_024);
        }
    }

    @Test
    void aPoolOfChildJvmsFollowsTheConcurrency(KafkaConnection kafka, @TempDir Path folder) throws IOException {
        try (var queue = new TestQueue(kafka, ISOLATED, 1)) {
            queue.start(queue.worker().concurrency(1).isolate(Waiting.class, "64m"));
            growsAndShrinks(queue, folder, 2);
        }
    }

    private static void growsAndShrinks(TestQueue queue, Path folder, int size) throws IOException {
        IntStream.range(0, 6).forEach(i -> queue.send("k" + i, folder.toString()));
        soon().until(() -> living(folder) == 1);

        queue.sluice.set(queue.fleet, NONE.withConcurrency(size));
        soon().until(() -> living(folder) == size);

        queue.sluice.reset(queue.fleet);
        Files.createFile(folder.resolve("go"));
        queue.awaitEmpty();
        soon().until(() -> living(folder) == 1);
        assertThat(queue.counter("sluice.tasks"))
                .isEqualTo(queue.counter("sluice.tasks", "outcome", "succeeded"))
                .isEqualTo(6);
    }

    private static long living(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(file -> file.getFileName().toString())
                    .filter(name -> !name.equals("go")
                            && ProcessHandle.of(Long.parseLong(name)).isPresent())
                    .count();
        }
    }

    private static List<Control.Demand> demands(TestQueue queue) {
        return queue.read(queue.fleet.stateTopic()).stream()
                .flatMap(record -> Control.parse(record).stream())
                .filter(Control.Demand.class::isInstance)
                .map(Control.Demand.class::cast)
                .toList();
    }
}
