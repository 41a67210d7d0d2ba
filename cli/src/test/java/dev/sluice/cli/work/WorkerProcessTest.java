package dev.sluice.cli.work;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sluice.admin.SluiceAdmin;
import dev.sluice.cli.Cli;
import dev.sluice.cli.Forked;
import dev.sluice.cli.Queues;
import dev.sluice.common.Fleet;
import dev.sluice.common.KafkaConnection;
import dev.sluice.testkit.KafkaExtension;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Workers as real processes, in an ASCII locale, under real signals. */
@ExtendWith(KafkaExtension.class)
class WorkerProcessTest {
    private final KafkaConnection kafka;
    private final Cli cli;

    @TempDir
    Path folder;

    WorkerProcessTest(KafkaConnection kafka) {
        this.kafka = kafka;
        cli = Cli.on(kafka);
    }

    @Test
    void tasksFromKcatRunOnTwoWorkersInKeyOrderThroughRetries() throws Exception {
        assumeTrue(new ProcessBuilder("sh", "-c", "command -v kcat").start().waitFor() == 0, "kcat is not installed");
        String queue = "from-kcat";
        cli.run("create", queue, "--partitions=4");
        // Each key's second task fails once, and the third task of one key always does.
        String handler = """
                n=$(cat); echo "$SLUICE_KEY $n.$SLUICE_ATTEMPT $WORKER" >>seen
                [ "$n.$SLUICE_ATTEMPT" != 2.1 ] && [ "$n" != 3x ] || { echo "no luck" >&2; exit 1; }
                """;
        try (Forked a = work(queue, "WORKER=a\n" + handler);
                Forked b = work(queue, "WORKER=b\n" + handler);
                SluiceAdmin admin = SluiceAdmin.connect(kafka)) {
            for (Forked worker : List.of(a, b)) {
                eventually(() -> worker.output().contains("took partitions"));
            }
            String tasks = Stream.of("1", "2", "3", "4")
                    .flatMap(n -> IntStream.range(0, 24)
                            .mapToObj(k -> "ключ" + k + ":" + n + (k == 5 && n.equals("3") ? "x" : "")))
                    .collect(joining("\n"));
            kcat(tasks, "-P", "-t", queue, "-K:");
            eventually(() -> admin.isEmpty(Fleet.of(queue)));
            for (Forked worker : List.of(a, b)) {
                worker.process().destroy();
                worker.assertExits(0);
            }
        }

        List<String[]> seen = seen().stream().map(line -> line.split(" ")).toList();
        assertThat(seen).map(line -> line[2]).contains("a", "b");
        for (int k = 0; k < 24; k++) {
            String key = "ключ" + k;
            assertThat(seen.stream()
                            .filter(line -> line[0].equals(key))
                            .map(line -> line[1])
                            .collect(joining(" ")))
                    .isEqualTo(k == 5 ? "1.1 2.1 2.2 3x.1 3x.2 3x.3 4.1" : "1.1 2.1 2.2 3.1 4.1");
        }
        assertThat(kcat("", "-C", "-t", queue + ".dlq", "-e", "-q", "-f", "%k|%s|%h"))
                .startsWith("ключ5|3x|")
                .contains("sluice-reason=failed", "sluice-attempts=3", "no luck");
    }

    @Test
    void sigtermUnderLoadLosesAndRepeatsNothing() throws Exception {
        String queue = new Queues(kafka).create();
        List<String> tasks = IntStream.range(0, 600).mapToObj(Integer::toString).toList();
        cli.pipe(String.join("\n", tasks), "publish", queue);
        String record = "echo $(cat) >>" + folder.resolve("seen");

        try (Forked worker = work(queue, "sleep 0.2; " + record)) {
            eventually(() -> seen().size() >= 20);
            worker.process().destroy();
            worker.assertExits(0);
        }
        assertThat(seen()).hasSizeLessThan(tasks.size());
        cli.run("work", queue, "--exec", record, "--concurrency=8", "--until-empty");

        assertThat(seen()).containsExactlyInAnyOrderElementsOf(tasks);
    }

    @Test
    void aTaskThatOutlastsTheDrainIsCancelledAndRunsAgain() throws Exception {
        String queue = new Queues(kafka).create();
        cli.pipe("1", "publish", queue);
        assertThat(cli.run("work", queue, "--exec=cat", "--drain=99999d").err()).contains("drain timeout must be");

        try (Forked worker = Forked.start(
                folder,
                "work",
                queue,
                "-b",
                kafka.bootstrapServers(),
                "--drain=100ms",
                "--exec=echo began >>seen; sleep 20; echo finished >>seen")) {
            eventually(() -> !seen().isEmpty());
            worker.process().destroy();
            worker.assertExits(0);
        }
        cli.run("work", queue, "--exec=echo again $SLUICE_ATTEMPT >>" + folder.resolve("seen"), "--until-empty");

        assertThat(seen()).containsExactly("began", "again 1");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void ctrlCLetsRunningChildrenFinish() throws Exception {
        String queue = new Queues(kafka).create();
        cli.pipe("1", "publish", queue);
        String handler = "echo began >>seen; until [ -e go ]; do sleep 0.05; done; echo finished >>seen";

        try (Forked worker =
                Forked.startAsJob(folder, "work", queue, "-b", kafka.bootstrapServers(), "--exec", handler)) {
            eventually(() -> !seen().isEmpty());
            worker.pressCtrlC();
            eventually(() -> worker.output().contains("stopping once"));
            Files.createFile(folder.resolve("go"));
            worker.assertExits(0);
        }

        assertThat(seen()).containsExactly("began", "finished");
        try (SluiceAdmin admin = SluiceAdmin.connect(kafka)) {
            assertThat(admin.isEmpty(Fleet.of(queue))).isTrue();
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void noChildOutlivesAWorkerThatIsKilled() throws Exception {
        String queue = new Queues(kafka).create();
        cli.pipe("1", "publish", queue);
        List<ProcessHandle> children;

        try (Forked worker = work(queue, "cat; sleep 300 & echo began >>seen; wait")) {
            eventually(() -> !seen().isEmpty());
            children = worker.process().descendants().toList();
        }

        assertThat(children).hasSizeGreaterThanOrEqualTo(2);
        eventually(
                () -> children.stream().allMatch(child -> child.info().command().isEmpty()));
    }

    private Forked work(String queue, String command) throws IOException {
        return Forked.start(
                folder,
                "work",
                queue,
                "--bootstrap-server=" + kafka.bootstrapServers(),
                "--exec=" + command,
                "--concurrency=8",
                "--max-attempts=3",
                "--backoff=100ms");
    }

    private String kcat(String stdin, String... args) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of("kcat", "-b", kafka.bootstrapServers()));
        command.addAll(List.of(args));
        Process kcat = new ProcessBuilder(command).redirectErrorStream(true).start();
        try (OutputStream in = kcat.getOutputStream()) {
            in.write(stdin.getBytes(UTF_8));
        }
        String output = new String(kcat.getInputStream().readAllBytes(), UTF_8);
        assertThat(kcat.waitFor()).as(output).isZero();
        return output;
    }

    private List<String> seen() throws IOException {
        Path file = folder.resolve("seen");
        return Files.exists(file) ? Files.readAllLines(file) : List.of();
    }

    private static void eventually(Callable<Boolean> condition) {
        await().atMost(Duration.ofMinutes(2)).until(condition);
    }
}
