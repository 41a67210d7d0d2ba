package dev.sluice.consumer.internal.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.consumer.ProcessHandler;
import dev.sluice.consumer.internal.attempt.SavedState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ChildStateTest {
    private static final String SAVE = "echo \"$SLUICE_SAVE ";
    private static final String OK = "{\"id\":\"t1\",\"ok\":true}";

    @TempDir
    Path folder;

    @Test
    void aCommandGetsItsStateAsDataAndSavesTheLargestOneOnEitherStream() throws IOException {
        String start = "{\"n\":12345678901234567890.10,\"s\":\"ż🐢\\n%s$(exit 1)`x`'";
        String largest = start + "x".repeat(SavedState.MAX_BYTES - start.getBytes(UTF_8).length - 2) + "\"}";
        Path file = Files.writeString(folder.resolve("state"), largest);
        Path copy = folder.resolve("copy");

        for (String stream : List.of("", ">&2")) {
            assertThat(exec(null, "printf '%s %s\\n' \"$SLUICE_SAVE\" \"$(cat '" + file + "')\" " + stream).saved)
                    .isEqualTo(largest);
        }
        exec(largest, "printf %s \"$SLUICE_SAVED\" >'" + copy + "'");
        assertThat(copy).usingCharset(UTF_8).hasContent(largest);
        assertThat(exec(null, "test -z \"${SLUICE_SAVED-unset}\"").outcome.join())
                .isEqualTo("ok");
    }

    @Test
    void aSaveIsNoPartOfTheErrorAndCountsAfterAnUnfinishedLine() {
        FakeTask task = exec(null, "printf 'no disk' >&2; " + SAVE + "7\" >&2; exit 1");

        assertThat(task.saved).isEqualTo("7");
        assertThat(task.outcome.join()).isEqualTo("RETRY: exit status 1: no disk");
    }

    @Test
    void aBadStateLeavesTheLastGoodOne() {
        for (String bad : List.of("", "{", "1 2", "1e99999999999", "\\\"$(seq -s x 1500)\\\"", "[$(seq -s , 9000)]")) {
            FakeTask task = exec("1", SAVE + "2\" >&2; " + SAVE + bad + "\" >&2");

            assertThat(task.outcome.join()).isEqualTo("ok");
            assertThat(task.saved).as(bad).isEqualTo("2");
        }
    }

    @Test
    void neitherAnotherAttemptsWordNorAShellsTraceSaves() throws IOException {
        Path word = folder.resolve("word");
        exec(null, "printf %s \"$SLUICE_SAVE\" >'" + word + "'");

        assertThat(exec(null, "echo '" + Files.readString(word) + " 1'").saved).isNull();
        assertThat(exec(null, "set -x; later=\"$SLUICE_SAVE 1\"").saved).isNull();
    }

    @Test
    void whatAChildSavedBeforeItWasKilledIsKept() throws IOException {
        Pids pids = new Pids(folder.resolve("pids"));
        String thenHang = "; echo $$ >>" + pids + "; sleep 300";
        try (var exec = new ExecHandler("seq -f \"$SLUICE_SAVE %g\" 1000 >&2" + thenHang);
                var pool = new PoolHandler("read -r task; seq -f '{\"id\":\"t1\",\"save\":%g}' 1000" + thenHang, 1)) {
            List<FakeTask> tasks = List.of(FakeTask.start(exec, "1"), FakeTask.start(pool, "1"));
            pids.awaitAlive(2);

            assertThat(tasks).map(FakeTask::cancel).containsOnly("cancelled");
            assertThat(tasks).map(task -> task.saved).containsOnly("1000");
        }
    }

    @Test
    void aPoolsRequestHasTheStateOnItsOneLine() {
        FakeTask task = new FakeTask(null);
        task.saved = "{\"at\":\"a\u2028\\n\"}";

        assertThat(PoolProtocol.request("1".getBytes(UTF_8), task))
                .asString(UTF_8)
                .endsWith("\"attempt\":2,\"saved\":{\"at\":\"a\\u2028\\n\"},\"payload\":1}\n");
    }

    @Test
    void aPoolProcessSavesOnALineOfItsOwnOrInItsReply() {
        FakeTask failed = pool("{\"id\":\"t1\",\"ok\":false,\"error\":\"busy\",\"save\":[1]}");
        FakeTask succeeded = pool(
                "working...{\"id\":\"t1\",\"save\":{\"row\": 5}}",
                "{\"id\":\"other\",\"save\":6}",
                "{\"id\":\"t1\",\"save\":7",
                "{\"id\":\"t1\",\"save\":\"" + "x".repeat(SavedState.MAX_BYTES) + "\"}",
                OK);

        assertThat(failed.outcome.join()).isEqualTo("RETRY: busy");
        assertThat(failed.saved).isEqualTo("[1]");
        assertThat(succeeded.outcome.join()).isEqualTo("ok");
        assertThat(succeeded.saved).isEqualTo("{\"row\":5}");
    }

    private static FakeTask exec(String saved, String command) {
        return run(new ExecHandler(command), saved);
    }

    private static FakeTask pool(String... lines) {
        return run(
                new PoolHandler("while read -r task; do cat <<'END'\n" + String.join("\n", lines) + "\nEND\ndone", 1),
                null);
    }

    private static FakeTask run(ProcessHandler handler, String saved) {
        try (handler) {
            FakeTask task = new FakeTask(null);
            task.saved = saved;
            task.begin(handler, new byte[0]).outcome.join();
            return task;
        }
    }
}
