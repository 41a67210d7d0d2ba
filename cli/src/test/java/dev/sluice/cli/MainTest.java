package dev.sluice.cli;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.common.KafkaConnection;
import dev.sluice.testkit.KafkaExtension;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(KafkaExtension.class)
class MainTest {
    private final KafkaConnection kafka;

    @TempDir
    Path folder;

    MainTest(KafkaConnection kafka) {
        this.kafka = kafka;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            publsh q                           | try publish
            create                             | QUEUE
            create a/b                         | "a/b"
            create q --partitions 0            | --partitions must be
            broker --port 70000                | 70000
            publish q no-such-file             | no-such-file
            publish q --lines --key-field k    | --lines
            work q                             | exactly one of
            work q --exec a --pool b           | exactly one of
            work q --exec a --timeout 5        | "5" is not a duration
            work q --pool a --concurrency 0    | concurrency must be
            work q --exec a --ordering fifo    | fifo
            work q --handlers no-such.jar      | no-such.jar
            create q --config no-such-file     | no-such-file
            """)
    void wrongUsageIsOneLineAndStatusTwo(String command, String names) {
        assertFails(Cli.on(kafka).run(command.split(" ")), 2, names);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            acks=1                  | acks=1 is refused
            security.protocol=TLS   | security.protocol
            {"acks":"all"}          | name=value
            ssl.key=C:\\users\\me   | backslash
            """)
    void aBadSettingIsOneLineAndStatusTwo(String setting, String names) throws IOException {
        Path config = Files.writeString(folder.resolve("client.properties"), setting);
        assertFails(Cli.on(kafka).run("create", "q", "--config", config.toString()), 2, names);
    }

    @Test
    void readsSettingsAsWindowsSavesThem() throws IOException {
        Path config = Files.writeString(
                folder.resolve("client.properties"),
                "\ufeffbootstrap.servers = " + kafka.bootstrapServers() + " \r\n",
                UTF_16LE);

        assertThat(new Cli(Map.of())
                        .run("create", "from-config", "--config", config.toString())
                        .err())
                .contains("is ready, with 12 partitions");
    }

    @Test
    void anUnreachableBrokerIsOneLineAndStatusOne() throws IOException {
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            String address = "127.0.0.1:" + silent.getLocalPort();
            assertFails(Cli.on(kafka).run("create", "q", "-b", address), 1, "cannot reach Kafka at " + address);
        }
    }

    @Test
    void createNeverChangesAQueuesPartitions() {
        String queue = new Queues(kafka).create();

        assertThat(Cli.on(kafka).run("create", queue).status()).isZero();
        assertFails(Cli.on(kafka).run("create", queue, "--partitions", "5"), 1, "already exists with 1");
    }

    private static void assertFails(Cli.Result result, int status, String names) {
        assertThat(result.err()).startsWith("sluice: ").hasLineCount(1).contains(names);
        assertThat(result.out()).isEmpty();
        assertThat(result.status()).isEqualTo(status);
    }
}
