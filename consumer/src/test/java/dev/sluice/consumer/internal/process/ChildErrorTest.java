package dev.sluice.consumer.internal.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.sluice.consumer.internal.attempt.Failure;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What is made of a child's output: its error, its stack and its reply. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ChildErrorTest {
    private static final String TRACEBACK = "Traceback (most recent call last):\n";
    private static final String FRAME = "  File \"job.py\", line 3, in run\n    raise error\n    ^^^^^^^^^^^\n";
    private static final String OK = "{\"id\":\"t1\",\"ok\":true,\"result\":7}";

    static Stream<Arguments> stderrs() {
        return Stream.of(
                arguments("loading\n" + TRACEBACK + FRAME.repeat(900) + "KeyError: 'to'", "KeyError: 'to'"),
                arguments(TRACEBACK + FRAME + "shop.SoldOut: tea\nask later\nclosing pool", "shop.SoldOut: tea"),
                arguments(
                        TRACEBACK + FRAME + "OSError: no route\n\n"
                                + "The above exception was the direct cause of the following exception:\n\n"
                                + TRACEBACK + FRAME + "RuntimeError: cannot send",
                        "RuntimeError: cannot send; caused by OSError: no route"),
                arguments(TRACEBACK + FRAME + "OSError: once\n" + TRACEBACK + FRAME + "KeyError: 1", "KeyError: 1"),
                arguments("""
                          + Exception Group Traceback (most recent call last):
                          |   File "job.py", line 1, in <module>
                          | ExceptionGroup: many (1 sub-exception)
                          +-+---------------- 1 ----------------
                            | KeyError: 'to'
                            +------------------------------------
                        """, "ExceptionGroup: many (1 sub-exception); caused by KeyError: 'to'"),
                arguments("""
                        /app/job.js:1
                        throw new TypeError('no user', {cause})
                        ^

                        TypeError: no user
                            at run (/app/job.js:1:7) {
                          [cause]: Error: gone
                              at find (/app/job.js:1:39)
                        }

                        Node.js v20.1.0""", "TypeError: no user; caused by Error: gone"),
                arguments(
                        "/app/job.js:1\nthrow 'no user'\n^\nno user\n(Use `node --trace-uncaught ...`)\n\nNode.js v20.1.0",
                        "no user"),
                arguments(
                        "job.rb:2:in 'run': no user (ArgumentError)\n\tfrom job.rb:4:in '<main>'",
                        "job.rb:2:in 'run': no user (ArgumentError)"),
                arguments(
                        "no user at job.pl line 2.\n\tmain::run() called at job.pl line 4",
                        "no user at job.pl line 2."),
                arguments(
                        "panic: no user\n\ngoroutine 1 [running]:\n" + "main.run()\n\t/app/job.go:8 +0x1d\n".repeat(900)
                                + "exit status 2",
                        "panic: no user"),
                arguments(
                        "thread 'main' panicked at src/main.rs:2:5:\nno user\nnote: run with `RUST_BACKTRACE=1`",
                        "no user"),
                arguments(
                        "Exception in thread \"main\" Wrapper: no\n\tat A.a(A.java:1)\nCaused by: Root: why\n\t... 1 more",
                        "Exception in thread \"main\" Wrapper: no; caused by Root: why"),
                arguments("  5%\r 80%\r\u001b[31mcurl: (7) refused\u001b[0m\n\n", "curl: (7) refused"),
                arguments("error: no such flag\nTry --help", "error: no such flag\nTry --help"),
                arguments("ERROR slow, trying again\nstep 1\nstep 2\ncp: disk full", "cp: disk full"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("stderrs")
    void theLineThatNamesTheErrorIsTheErrorAndStderrIsTheStack(String stderr, String error) {
        try (ExecHandler handler = new ExecHandler("cat >&2; exit 1")) {
            Failure failure =
                    Failure.of(catchThrowable(() -> handler.handle(stderr.getBytes(UTF_8), new FakeTask(null))));

            assertThat(failure.error()).isEqualTo("exit status 1: " + error);
            String whole = stderr.stripTrailing();
            assertThat(failure.stack())
                    .startsWith(whole.substring(0, 20))
                    .endsWith(whole.substring(whole.length() - 20))
                    .hasSizeLessThanOrEqualTo(8_000);
        }
    }

    @Test
    void aTracebackInAPoolsReplyIsTheStack() {
        String trace = TRACEBACK + "  File job.py, line 3\nKeyError: 'to'";
        String reply = "{\"id\":\"t1\",\"ok\":false,\"error\":\"" + trace.replace("\n", "\\n") + "\"}";
        try (PoolHandler pool = printing(reply)) {
            Failure failure = Failure.of(catchThrowable(() -> pool.handle(new byte[0], new FakeTask(null))));

            assertThat(failure.error()).isEqualTo("KeyError: 'to'");
            assertThat(failure.stack()).isEqualTo(trace);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "working...",
                "50%\r99%\r",
                "{'step': 1} {",
                "{\"step\":1}{\"step\":2}",
                "wait {\"open\": \"",
                "{\"n\":1,"
            })
    void aReplyCountsAfterOutputThatLacksItsNewline(String output) {
        try (PoolHandler pool = printing(output + OK)) {
            FakeTask task = FakeTask.start(pool, "1");

            assertThat(task.outcome).succeedsWithin(Duration.ofSeconds(20)).isEqualTo("ok");
            assertThat(task.result).hasToString("7");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"{\"sent\":%s}", "got {\"id\":\"t1\",\"payload\":%s}", "will say %s later"})
    void aReplyThatIsOnlyQuotedDoesNotCount(String log) {
        assertThat(PoolProtocol.reply(log.formatted(OK), "t1")).isEmpty();
    }

    /** Its child answers each task with this line. */
    private static PoolHandler printing(String line) {
        return new PoolHandler("while read -r task; do cat <<'END'\n" + line + "\nEND\ndone", 1);
    }
}
