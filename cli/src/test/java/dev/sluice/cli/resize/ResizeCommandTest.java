package dev.sluice.cli.resize;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.cli.Cli;
import dev.sluice.common.KafkaConnection;
import dev.sluice.testkit.KafkaExtension;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(KafkaExtension.class)
class ResizeCommandTest {
    @Test
    void growsByAWholeMultipleOnly(KafkaConnection kafka) {
        Cli cli = Cli.on(kafka);
        String queue = "q-" + UUID.randomUUID();
        cli.run("create", queue, "--partitions", "2");

        Cli.Result uneven = cli.run("resize", queue, "--partitions", "3");
        assertThat(uneven.status()).isEqualTo(2);
        assertThat(uneven.err()).contains("such as 4, 6, 8");

        assertThat(cli.run("resize", queue, "--partitions", "4").err()).contains("grew from 2 to 4 partitions");
        Cli.Result again = cli.run("resize", queue, "--partitions", "4");
        assertThat(again.status()).isZero();
        assertThat(again.err()).contains("already has 4 partitions");
        assertThat(cli.run("resize", queue + "-typo", "--partitions", "4").status())
                .isEqualTo(1);
    }
}
