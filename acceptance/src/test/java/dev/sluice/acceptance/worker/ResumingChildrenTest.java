package dev.sluice.acceptance.worker;

import static dev.sluice.acceptance.worker.TestQueue.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.common.KafkaConnection;
import dev.sluice.common.TaskType;
import dev.sluice.consumer.Handlers;
import dev.sluice.consumer.ProcessHandler;
import dev.sluice.consumer.Worker;
import dev.sluice.testkit.KafkaExtension;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** A child saves a state and is cut off by its worker's stop, and a child of the next worker goes on from there. */
@ExtendWith(KafkaExtension.class)
@Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ResumingChildrenTest {
    private static final String ISOLATED = "resuming-isolated";

    public record Place(long row, String file) {}

    /** Each task's payload is the file that it makes once it has saved. */
    public static final class Importing implements Handlers {
        @Override
        public void register(Worker.Builder worker) {
            worker.handleBatch(TaskType.serde(ISOLATED, null, Serdes.String()), 2, Duration.ofSeconds(1), batch -> {
                boolean fresh = false;
                for (var item : batch) {
                    Optional<Place> place = item.task().saved(Place.class);
                    if (place.isEmpty()) {
                        fresh = true;
                        item.task().save(new Place(41, item.payload()));
                        place = item.task().saved(Place.class);
                        Files.createFile(Path.of(place.orElseThrow().file()));
                    } else {
                        Files.writeString(
                                Path.of(place.get().file()),
                                "from " + place.get().row());
                    }
                }
                if (fresh) {
                    new CountDownLatch(1).await();
                }
            });
        }
    }

    @TempDir
    Path folder;

    @Test
    void aCommandResumes(KafkaConnection kafka) {
        String command = """
                file=$(cat)
                if [ -n "$SLUICE_SAVED" ]; then echo "from $SLUICE_SAVED" >"$file"; exit; fi
                echo "$SLUICE_SAVE 41" >&2; : >"$file"; sleep 300
                """;
        try (var exec = ProcessHandler.exec(command);
                var queue = new TestQueue(kafka, 1)) {
            resumes(queue, () -> queue.worker().handle(TaskType.bytes(queue.name, null), exec), "a");
        }
    }

    @Test
    void aPoolProcessResumes(KafkaConnection kafka) {
        String command = """
                while read -r task; do
                  case $task in
                    *'"saved":41,'*) echo from 41 >'FILE'; echo "${task%%,*}"',"ok":true}' ;;
                    *) echo "${task%%,*}"',"save":41}'; : >'FILE'; sleep 300 ;;
                  esac
                done
                """.replace("FILE", folder.resolve("a").toString());
        try (var pool = ProcessHandler.pool(command, 1);
                var queue = new TestQueue(kafka, 1)) {
            resumes(queue, () -> queue.worker().concurrency(1).handle(TaskType.bytes(queue.name, null), pool), "a");
        }
    }

    @Test
    void eachTaskOfABatchInAChildJvmResumesFromItsOwnState(KafkaConnection kafka) {
        try (var queue = new TestQueue(kafka, ISOLATED, 1)) {
            resumes(queue, () -> queue.worker().concurrency(1).isolate(Importing.class, "64m"), "a", "b");
        }
    }

    private void resumes(TestQueue queue, Supplier<Worker.Builder> worker, String... names) {
        List<Path> files = Stream.of(names).map(folder::resolve).toList();
        files.forEach(file -> queue.send(file.toString(), file.toString()));
        Worker first = queue.start(worker.get().drainTimeout(Duration.ofMillis(1)));
        soon().until(() -> files.stream().allMatch(Files::exists));
        first.close();

        queue.start(worker.get());

        queue.awaitEmpty();
        assertThat(files).allSatisfy(file -> assertThat(file).hasContent("from 41"));
    }
}
