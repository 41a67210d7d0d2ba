package dev.sluice.consumer.internal.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PoolHandlerTest {
    private static final String SCRIPT = """
            echo $$ >>PIDS
            while read -r task; do
              case $task in
                *'"die"'*) echo out of memory >&2; exit 9 ;;
                *'"hang"'*) sleep 300 & echo $! >>PIDS; wait ;;
                *'"never"'*) echo '{"id":"t1","ok":false,"error":"no such user","retry":false}' ;;
                *'"later"'*) echo '{"id":"t1","ok":false,"error":"busy"}' ;;
                *'"huge"'*) printf '{"id":"t1","ok":true,"result":"'; head -c 9000000 /dev/zero | tr '\\0' x; echo '"}' ;;
                *) echo noise; echo '{"id":"other","ok":false}'; echo "{\\"id\\":\\"t1\\",\\"ok\\":true,\\"result\\":$$}" ;;
              esac
            done
            """;

    private Pids pids;

    @BeforeEach
    void keepPidsIn(@TempDir Path folder) {
        pids = new Pids(folder.resolve("pids"));
    }

    @Test
    void childrenAreStartedAheadAndReused() throws IOException {
        try (PoolHandler pool = pool(2)) {
            assertThat(pids.awaitAlive(2)).hasSize(2);
            List<FakeTask> tasks = IntStream.range(0, 40)
                    .mapToObj(i -> FakeTask.start(pool, "1"))
                    .toList();

            assertThat(tasks).map(task -> task.outcome.join()).containsOnly("ok");
            assertThat(tasks).map(task -> task.result.toString()).isSubsetOf(pids.lines());
            assertThat(pids.lines()).hasSize(2);
        }
    }

    @Test
    void aHigherLimitStartsChildrenOnlyForTasksThatWouldWait() throws IOException {
        try (PoolHandler pool = pool(1)) {
            pool.pool().limit(1_000);
            for (int i = 0; i < 10; i++) {
                assertThat(FakeTask.run(pool, "1")).isEqualTo("ok");
            }
            assertThat(pids.lines()).hasSize(1);

            List<FakeTask> hung = IntStream.range(0, 3)
                    .mapToObj(i -> FakeTask.start(pool, "\"hang\""))
                    .toList();

            // Three children, and the sleep that each starts for its task.
            assertThat(pids.awaitAlive(6)).hasSize(6);
            assertThat(hung).map(FakeTask::cancel).containsOnly("cancelled");
        }
    }

    @Test
    void aLowerLimitSendsIdleChildrenAwayAndLetsBusyOnesFinish(@TempDir Path folder) throws IOException {
        Path go = folder.resolve("go");
        String script = "echo $$ >>" + pids + "; while read -r task; do echo $$ >>" + pids + "; until [ -e " + go
                + " ]; do sleep 0.02; done; echo '{\"id\":\"t1\",\"ok\":true}'; done";
        try (PoolHandler pool = new PoolHandler(script, 3)) {
            List<ProcessHandle> first = pids.awaitAlive(3);
            List<FakeTask> busy = List.of(FakeTask.start(pool, "1"), FakeTask.start(pool, "2"));
            await().until(() -> pids.lines().size() == 5);

            pool.pool().limit(1);
            await().until(() -> first.stream().filter(ProcessHandle::isAlive).count() == 2);
            Files.createFile(go);

            assertThat(busy).map(task -> task.outcome.join()).containsOnly("ok");
            await().until(() -> first.stream().filter(ProcessHandle::isAlive).count() == 1);
            assertThat(pids.lines()).hasSize(5);

            pool.pool().limit(3);
            await().until(() -> pids.lines().size() == 7);
        }
    }

    @Test
    void theReplyDecides() {
        try (PoolHandler pool = pool(1)) {
            assertThat(FakeTask.run(pool, "\"never\"")).isEqualTo("REJECT: no such user");
            assertThat(FakeTask.run(pool, "\"later\"")).isEqualTo("RETRY: busy");
            assertThat(FakeTask.run(pool, "\"huge\"")).isEqualTo("ok");
        }
    }

    @Test
    void aRequestIsOneLineWhateverTheTaskHolds() {
        assertThat(request("k\n".getBytes(UTF_8), "{\r\n\"n\":1.10,\"s\":\"\u2028\"}".getBytes(UTF_8)))
                .isEqualTo("{\"id\":\"t1\",\"type\":\"send\",\"key\":\"k\\n\",\"attempt\":2,"
                        + "\"payload\":{  \"n\":1.10,\"s\":\"\\u2028\"}}\n");
        assertThat(request(new byte[] {-1}, new byte[] {'"', -1, '"'}))
                .contains("\"key\":null,\"keyBase64\":\"/w==\"", "\"payloadBase64\":\"Iv8i\"");
        for (String notJson : List.of("", "1 2", "1,\"id\":\"x\"", "\"open", "{\"a\":\"\\x\"}", "\ufeff1")) {
            assertThat(request(null, notJson.getBytes(UTF_8))).contains("payloadBase64");
        }
    }

    @Test
    void aTaskThatKillsItsChildHasCrashedEvenIfItIsTheFirst() {
        try (PoolHandler pool = pool(1)) {
            for (int attempt = 0; attempt < 4; attempt++) {
                assertThat(FakeTask.run(pool, "\"die\"")).startsWith("CRASHED").endsWith("status 9: out of memory");
            }
            assertThat(FakeTask.run(pool, "1")).isEqualTo("ok");
        }
    }

    @Test
    void cancellingKillsTheTreeAndTheNextTaskGetsANewChild() throws IOException {
        try (PoolHandler pool = pool(1)) {
            FakeTask task = FakeTask.start(pool, "\"hang\"");
            List<ProcessHandle> tree = pids.awaitAlive(2);

            assertThat(task.cancel()).isEqualTo("cancelled");
            Pids.awaitDead(tree);
            assertThat(FakeTask.run(pool, "1")).isEqualTo("ok");
        }
    }

    @Test
    void aChildThatNeverReadsCanStillBeCancelledAndClosed() throws IOException {
        try (PoolHandler pool = new PoolHandler("echo $$ >>" + pids + "; sleep 300", 2)) {
            FakeTask task = FakeTask.start(pool, "x".repeat(1 << 20));
            pids.awaitAlive(2);
            assertThat(task.cancel()).isEqualTo("cancelled");
        }
        Pids.awaitDead(pids.awaitAlive(2));
    }

    @ParameterizedTest
    @ValueSource(strings = {"no-such-program", "sleep 0.3; echo no module >&2; exit 1", "true"})
    void childrenThatDieBeforeAnyWorksStopTheWorker(String command) {
        try (PoolHandler pool = new PoolHandler(command, 2)) {
            assertThat(FakeTask.run(pool, "1")).startsWith("STOP_WORKER: cannot start");
            assertThat(pool.broken().toCompletableFuture().join()).contains("exit status");
        }
    }

    @Test
    void crashesAndCancellationsLeaveNoProcessOrThread() {
        Set<ProcessHandle> before =
                new HashSet<>(ProcessHandle.current().descendants().toList());
        try (PoolHandler pool = pool(4)) {
            for (int round = 0; round < 20; round++) {
                FakeTask hung = FakeTask.start(pool, "\"hang\"");
                FakeTask dying = FakeTask.start(pool, "\"die\"");
                assertThat(FakeTask.run(pool, "1")).isEqualTo("ok");
                assertThat(dying.outcome.join()).startsWith("CRASHED");
                assertThat(hung.cancel()).isEqualTo("cancelled");
            }
        }
        await().atMost(Duration.ofSeconds(30)).untilAsserted(() -> {
            assertThat(ProcessHandle.current().descendants()).isSubsetOf(before);
            assertThat(Thread.getAllStackTraces().keySet()).map(Thread::getName).doesNotContain("sluice-process");
        });
    }

    @ParameterizedTest
    @CsvSource({"node, word-count.js", "python3, word_count.py"})
    void theExampleWorkersWork(String interpreter, String script) throws IOException, InterruptedException {
        Process lookUp = new ProcessBuilder("sh", "-c", "command -v " + interpreter).start();
        assumeTrue(lookUp.waitFor() == 0, interpreter + " is not installed");

        try (PoolHandler pool = new PoolHandler(interpreter + " ../examples/" + script, 1)) {
            FakeTask task = FakeTask.start(pool, "{\"text\":\"" + "żółw ".repeat(100_000) + "\"}");

            assertThat(task.outcome.join()).isEqualTo("ok");
            assertThat(task.result).hasToString("{\"words\":100000}");
            assertThat(FakeTask.run(pool, "not JSON")).isEqualTo("REJECT: the payload needs a \"text\" string");
        }
    }

    private PoolHandler pool(int size) {
        return new PoolHandler(SCRIPT.replace("PIDS", pids.toString()), size);
    }

    private static String request(byte[] key, byte[] payload) {
        return new String(PoolProtocol.request(payload, new FakeTask(key)), UTF_8);
    }
}
