package dev.sluice.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.cli.Cli;
import dev.sluice.cli.Queues;
import dev.sluice.common.KafkaConnection;
import dev.sluice.testkit.KafkaExtension;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(KafkaExtension.class)
class DoctorCommandTest {
    @Test
    void warningsComeWithAFixAndDoNotFailIt(KafkaConnection kafka) {
        Cli.Result result = Cli.on(kafka).run("doctor", new Queues(kafka).create());

        assertThat(result.status()).isZero();
        assertThat(result.out()).containsSubsequence("ok    connection", "WARN  replication", "fix: ", "three brokers");
    }

    @Test
    void aBrokerThatDoesNotAnswerIsAFailedCheck(KafkaConnection kafka) throws IOException {
        try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            Cli.Result result =
                    Cli.on(kafka).run("doctor", "mail", "--json", "-b", "127.0.0.1:" + silent.getLocalPort());

            assertThat(result.status()).isEqualTo(1);
            assertThat(result.out())
                    .startsWith("{\"check\":\"connection\",\"level\":\"fail\",\"message\":\"cannot reach");
        }
    }
}
