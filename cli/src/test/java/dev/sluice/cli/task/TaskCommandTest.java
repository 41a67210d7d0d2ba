package dev.sluice.cli.task;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.cli.Cli;
import dev.sluice.cli.Queues;
import dev.sluice.common.KafkaConnection;
import dev.sluice.common.internal.wire.TaskHeaders;
import dev.sluice.testkit.KafkaExtension;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The commands and options that steer tasks. */
@ExtendWith(KafkaExtension.class)
@Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class TaskCommandTest {
    private static final String DIGITS =
            "{\"id\":123456789012345678901234567890,\"pi\":3.14159265358979323846264338320}";

    private final Cli cli;
    private final Queues queues;
    private final String queue;

    TaskCommandTest(KafkaConnection kafka) {
        cli = Cli.on(kafka);
        queues = new Queues(kafka);
        queue = queues.create();
    }

    @Test
    void aQueueWithNoDefaultFleetNeedsItsGroupNamed() {
        String taken = queue + "-taken";
        cli.run("create", taken, "--group=billing");

        for (String command : List.of("pause %s", "task cancel %s x", "dlq list %s")) {
            Cli.Result bare = cli.run(command.formatted(taken).split(" "));
            assertThat(bare.status()).isEqualTo(2);
            assertThat(bare.err()).contains("has no default fleet; pass --group billing");
        }
        assertThat(cli.run("pause", taken, "--group=billing").status()).isZero();
        cli.run("create", taken);
        assertThat(cli.run("pause", taken).status()).isZero();
    }

    @Test
    void aCommandsOutputIsItsTasksResult() {
        String scripts = "echo '" + DIGITS + "'\necho a; echo b\ntrue\nyes | head -c 600000\necho no >&2; exit 65\n";
        List<String> ids = cli.pipe(scripts, "publish", queue, "--lines", "--track")
                .out()
                .lines()
                .toList();
        assertThat(cli.run("task", "status", queue, ids.get(0)).out()).containsPattern("state +queued");
        Cli.Result early = cli.run("task", "wait", queue, ids.get(0), "--timeout=10ms");
        assertThat(early.status()).isEqualTo(1);
        assertThat(early.err()).contains("is queued after 10ms");
        Cli.Running waiting = cli.start(InputStream.nullInputStream(), "task", "wait", queue, ids.get(0), "--json");

        cli.run("work", queue, "--exec=exec sh", "--until-empty");

        assertThat(waiting.result().join().status()).isZero();
        assertThat(waiting.result().join().out()).contains("\"state\":\"succeeded\"", "\"result\":" + DIGITS);
        assertThat(status(ids.get(1))).contains("\"result\":\"a\\nb\"");
        assertThat(status(ids.get(2))).contains("\"message\":null,\"result\":null");
        assertThat(status(ids.get(3))).contains("succeeded", "the result was not kept", "\"result\":null");
        Cli.Result dead = cli.run("task", "wait", queue, ids.get(4));
        assertThat(dead.status()).isEqualTo(1);
        assertThat(dead.out()).containsPattern("reason +rejected");
        Cli.Result late = cli.run("task", "cancel", queue, ids.get(0));
        assertThat(late.status()).isEqualTo(1);
        assertThat(late.err()).contains("already ended as succeeded");
    }

    @Test
    void aPoolChildsResultKeepsEveryDigit() {
        List<String> ids = cli.pipe(DIGITS + " \"broken\"", "publish", queue, "--track")
                .out()
                .lines()
                .toList();
        String echo = "while read -r line; do echo \"$line\""
                + " | sed 's/\"payload\"/\"ok\":true,\"result\"/; s/\"broken\"/[1,/'; done";

        cli.run("work", queue, "--pool", echo, "--until-empty");

        assertThat(status(ids.get(0))).contains("\"result\":" + DIGITS);
        assertThat(status(ids.get(1))).contains("succeeded", "the result was not kept");
    }

    @Test
    void aDelayedTaskIsCancelledByThePrintedId() {
        String id = cli.pipe("1", "publish", queue, "--delay=1h", "--expires=1m", "--ids")
                .out()
                .strip();

        var headers = queues.records(queue + ".delay").get(0).headers();
        assertThat(TaskHeaders.text(headers, TaskHeaders.ID)).isEqualTo(id);
        assertThat(TaskHeaders.instant(headers, TaskHeaders.EXPIRES))
                .isEqualTo(TaskHeaders.instant(headers, TaskHeaders.SENT).plusSeconds(3_660));
        assertThat(cli.run("task", "cancel", queue, id, "--json").out()).contains("\"ordered\":true,\"state\":null");
        assertThat(cli.run("task", "status", queue, id).err()).hasLineCount(1).contains("no tracked task", "--track");
    }

    @Test
    void pauseAndResumeSayWhatIsPaused() {
        assertThat(cli.run("pause", queue, "--type=mail").err()).contains("is not paused; paused types: \"mail\"");
        assertThat(cli.run("pause", queue).err()).contains("is paused; paused types: \"mail\"");
        assertThat(cli.run("resume", queue, "--type=mail").err()).endsWith("is paused\n");
        assertThat(cli.run("resume", queue).err()).endsWith("is not paused\n");
        assertThat(cli.run("pause", queue + "-typo").status()).isEqualTo(1);
    }

    @Test
    void aWorkerExpiresTasksAndKeepsToItsRate(@TempDir Path folder) throws IOException {
        String old = cli.pipe("1", "publish", queue, "--track").out().strip();
        cli.run("work", queue, "--exec=true", "--expires=1ms", "--breaker", "--until-empty");
        assertThat(status(old)).contains("\"reason\":\"expired\"");

        cli.pipe("1 2 3 4 5 6 7 8", "publish", queue);
        Path starts = folder.resolve("starts");
        cli.run("work", queue, "--exec=date +%s >>" + starts, "--rate=2", "--until-empty");

        var seconds =
                Files.readAllLines(starts).stream().mapToLong(Long::parseLong).summaryStatistics();
        assertThat(seconds.getCount()).isEqualTo(8);
        assertThat(seconds.getMax() - seconds.getMin()).isGreaterThanOrEqualTo(2);
    }

    @Test
    void optionsThatCannotWorkAreWrongUsage() {
        refused("at most 366d", "publish", queue, "--delay=367d");
        refused("with its zone", "publish", queue, "--at=tomorrow");
        refused("not both", "publish", queue, "--delay=1s", "--at=2020-03-01T03:00Z");
        refused("rate must be", "work", queue, "--exec=true", "--rate=0");
        refused("not among the queues", "work", queue, "--exec=true", "--weight=other=2");
        refused("weight must be", "work", queue, "--exec=true", "--weight=" + queue + "=0");
        refused("not both", "work", queue, "--exec=true", "--priority", "--weight=" + queue + "=2");
        refused("probe interval", "work", queue, "--exec=true", "--breaker=0s");
        refused("ID", "task", "status", queue);
    }

    private void refused(String why, String... args) {
        Cli.Result result = cli.run(args);
        assertThat(result.err()).hasLineCount(1).contains(why);
        assertThat(result.status()).isEqualTo(2);
    }

    private String status(String id) {
        return cli.run("task", "status", queue, id, "--json").out();
    }
}
