package dev.sluice.consumer.internal.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ExecHandlerTest {
    @TempDir
    Path folder;

    @Test
    void theExitStatusDecidesAndStderrExplains() {
        try (ExecHandler shell = new ExecHandler("sh")) {
            assertThat(FakeTask.run(shell, "exit 0")).isEqualTo("ok");
            assertThat(FakeTask.run(shell, "echo no user >&2; exit 65")).isEqualTo("REJECT: exit status 65: no user");
            assertThat(FakeTask.run(shell, "echo out; exit 3")).isEqualTo("RETRY: exit status 3");
            assertThat(FakeTask.run(shell, "kill -9 $$")).startsWith("CRASHED: exit status 137 (signal 9)");
            assertThat(FakeTask.run(shell, "no-such-program")).startsWith("RETRY: exit status 127");
        }
    }

    @Test
    void aKeyOfAnyKindArrivesAsDataAndIsNeverRun() throws IOException {
        assertThat(environmentFor(null)).isEqualTo("t1|send|2||");
        assertThat(environmentFor("$(exit 1)".getBytes(UTF_8))).contains("|$(exit 1)|");
        assertThat(environmentFor("ż\\n%s`x` 🐢1\n".getBytes(UTF_8))).contains("|ż\\n%s`x` 🐢1\n|");
        assertThat(environmentFor(new byte[] {'a', 0, -1})).endsWith("|a\ufffd\ufffd|YQD/");
        assertThat(environmentFor("€".repeat(100_000).getBytes(UTF_8))).endsWith("€...|");
    }

    @Test
    void largePayloadsNeverDeadlock() throws IOException {
        byte[] payload = new byte[4 << 20];
        new Random(1).nextBytes(payload);
        Path copy = folder.resolve("copy");
        for (String command : List.of("true", "head -c 1000000 /dev/zero; tee '" + copy + "' >&2")) {
            try (ExecHandler handler = new ExecHandler(command)) {
                assertThat(new FakeTask(null).begin(handler, payload).outcome.join())
                        .isEqualTo("ok");
            }
        }
        assertThat(copy).hasBinaryContent(payload);
    }

    @Test
    void onlyTheEndOfEndlessStderrIsKept() {
        try (ExecHandler handler = new ExecHandler("seq 200000 >&2; exit 1")) {
            assertThat(FakeTask.run(handler, "")).isEqualTo("RETRY: exit status 1: 200000");
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void cancellingKillsTheWholeTreeWithItsOrphans() throws IOException {
        Pids pids = new Pids(folder.resolve("pids"));
        String tree = "(sleep 300 & echo $! >>P); setsid sleep 300 & echo $! >>P; trap '' TERM; echo $$ >>P; sleep 300";
        try (ExecHandler handler = new ExecHandler(tree.replace(">>P", ">>" + pids))) {
            FakeTask task = FakeTask.start(handler, "");
            List<ProcessHandle> processes = pids.awaitAlive(3);

            assertThat(task.cancel()).isEqualTo("cancelled");
            assertThat(processes).hasSize(3);
            Pids.awaitDead(processes);
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void whatACommandLeavesBehindNeitherHoldsItsTaskNorSurvives() throws IOException {
        Pids pids = new Pids(folder.resolve("pids"));
        try (ExecHandler handler = new ExecHandler("sleep 300 & echo $! >>" + pids)) {
            assertThat(FakeTask.run(handler, "")).isEqualTo("ok");
            Pids.awaitDead(pids.awaitAlive(1));
        }
    }

    @Test
    void aChildThatSharesTheWorkersStopSignalCostsNoAttempt() {
        try (ExecHandler handler = new ExecHandler("kill -TERM $$")) {
            assertThat(FakeTask.run(handler, "")).startsWith("CRASHED");
            handler.stopping();
            assertThat(FakeTask.run(handler, "")).startsWith("POSTPONE");
        }
    }

    @Test
    void aCommandThatCannotStartStopsTheWorkerAndSpendsNoAttempt() throws IOException {
        Path notExecutable = Files.writeString(folder.resolve("script"), "true");
        for (String command : List.of("no-such-program", notExecutable.toString())) {
            try (ExecHandler handler = new ExecHandler(command)) {
                String outcome = await().atMost(Duration.ofSeconds(30))
                        .until(() -> FakeTask.run(handler, ""), o -> !o.startsWith("POSTPONE"));
                assertThat(outcome).startsWith("STOP_WORKER: cannot start").contains(command + ": ");
            }
        }
    }

    @Test
    void aCommandThatTheShellCannotParseIsRefusedAtOnce() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new ExecHandler("echo 'unclosed"))
                .withMessageContaining("cannot start");
    }

    private String environmentFor(byte[] key) throws IOException {
        Path file = folder.resolve("environment");
        String command = "printf %s \"$SLUICE_ID|$SLUICE_TYPE|$SLUICE_ATTEMPT|$SLUICE_KEY|$SLUICE_KEY_BASE64\" >";
        try (ExecHandler handler = new ExecHandler(command + "'" + file + "'")) {
            assertThat(new FakeTask(key).begin(handler, new byte[0]).outcome.join())
                    .isEqualTo("ok");
        }
        return Files.readString(file);
    }
}
