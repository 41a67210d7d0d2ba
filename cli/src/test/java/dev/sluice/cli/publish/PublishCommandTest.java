package dev.sluice.cli.publish;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.cli.Cli;
import dev.sluice.cli.Queues;
import dev.sluice.common.KafkaConnection;
import dev.sluice.common.internal.wire.TaskHeaders;
import dev.sluice.testkit.KafkaExtension;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(KafkaExtension.class)
class PublishCommandTest {
    private final Cli cli;
    private final Queues queues;
    private final String queue;

    @TempDir
    Path folder;

    PublishCommandTest(KafkaConnection kafka) {
        cli = Cli.on(kafka);
        queues = new Queues(kafka);
        queue = queues.create();
    }

    @Test
    void publishesAFileWithItsTypeAndKeys() throws IOException {
        Cli.Result result =
                cli.run("publish", queue, file("{\"u\":\"a\"}\n{\"u\":7}\n"), "--type", "t", "--key-field", "u");

        assertThat(result).isEqualTo(new Cli.Result(0, "", "published 2 tasks to " + queue + "\n"));
        assertThat(queues.records(queue))
                .map(r -> TaskHeaders.text(r.headers(), TaskHeaders.TYPE) + new String(r.key(), UTF_8))
                .containsExactly("ta", "t7");
    }

    @Test
    void aFileWithAnyFaultPublishesNothing() throws IOException {
        for (String fault : List.of("{\"u\":}", "{}", "{\"u\":1,\"big\":\"" + "x".repeat(2 << 20) + "\"}")) {
            Cli.Result result = cli.run("publish", queue, file("{\"u\":1}\n\n" + fault), "--key-field", "u");

            assertThat(result.status()).isEqualTo(1);
            assertThat(result.err()).hasLineCount(1).contains("line 3: ", "nothing was published");
        }
        assertThat(queues.records(queue)).isEmpty();
    }

    @Test
    void aFileOnStdinIsCheckedWholeToo() throws IOException {
        try (InputStream stdin = new FileInputStream(file("1\n2\n}"))) {
            assertThat(cli.start(stdin, "publish", queue).result().join().status())
                    .isEqualTo(1);
        }
        assertThat(queues.records(queue)).isEmpty();
    }

    @Test
    void aBrokenPipeSaysHowManyTasksWentOut() {
        Cli.Result result = cli.pipe("1\n2\n}\n4\n", "publish", queue);

        assertThat(result.status()).isEqualTo(1);
        assertThat(result.err()).hasLineCount(1).contains("stdin, line 3: ", "published 2 tasks before that");
        assertThat(queues.payloads(queue)).containsExactly("1", "2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--lines", "--type=json"})
    void aLivePipeIsPublishedLineByLine(String option) throws IOException {
        Pipe pipe = Pipe.open();
        try (OutputStream writer = Channels.newOutputStream(pipe.sink())) {
            Cli.Running running = cli.start(Channels.newInputStream(pipe.source()), "publish", queue, option);
            for (String line : List.of("{}", "2")) {
                writer.write((line + "\n").getBytes(UTF_8));
                await().atMost(Duration.ofSeconds(60))
                        .until(() -> queues.payloads(queue).contains(line));
            }

            assertThat(running.stop().err()).contains("stopped before the end", "published 2 tasks");
        }
    }

    @Test
    void anExportedTaskKeepsItsIdTypeKeyHeadersAndPayload() {
        cli.pipe("""
                {"sluice":1,"id":"i","type":"t","key":"k","reason":{"x":[1]},"payload":{"n":1.10},
                 "headers":[{"name":"h","value":"v"},{"name":"b","valueBase64":"/w=="},{"name":"n","value":null}]}
                {"payloadBase64":"AP8=","keyBase64":"/g==","type":null,"sluice":1}
                """, "publish", queue);

        var records = queues.records(queue);
        var headers = records.get(0).headers();
        assertThat(List.of(TaskHeaders.ID, TaskHeaders.TYPE, "h"))
                .map(name -> TaskHeaders.text(headers, name))
                .containsExactly("i", "t", "v");
        assertThat(headers.lastHeader("b").value()).containsExactly(0xff);
        assertThat(headers.lastHeader("n").value()).isNull();
        assertThat(records.get(0).key()).asString(UTF_8).isEqualTo("k");
        assertThat(records.get(0).value()).asString(UTF_8).isEqualTo("{\"n\":1.10}");
        assertThat(records.get(1).key()).containsExactly(0xfe);
        assertThat(records.get(1).value()).containsExactly(0, 0xff);
    }

    private String file(String text) throws IOException {
        return Files.writeString(folder.resolve("tasks.jsonl"), text).toString();
    }
}
