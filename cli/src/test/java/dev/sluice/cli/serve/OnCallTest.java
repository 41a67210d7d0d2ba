package dev.sluice.cli.serve;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.cli.Cli;
import dev.sluice.common.KafkaConnection;
import dev.sluice.testkit.KafkaExtension;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import tools.jackson.databind.JsonNode;

/** The runbook's story on the command line. {@link DashboardTest} has it in the page. */
@ExtendWith(KafkaExtension.class)
class OnCallTest {
    @Test
    void fortyThousandDeadLettersAreExplainedAndResolvedWhileEveryWorkerIsDown(KafkaConnection kafka) {
        Cli cli = Cli.on(kafka);
        try (Night night = new Night(kafka, 40_000)) {
            String queue = night.fleet.queue();
            assertThat(cli.run("status", queue, "--json").out()).contains("\"dead\":40000", "\"workers\":0");
            assertThat(cli.run("doctor", queue).out()).contains("dead letters: 40000", "sluice dlq summary " + queue);

            List<JsonNode> causes = cli.run("dlq", "summary", queue, "--json").json();
            assertThat(causes).extracting(row -> row.get("count").asInt()).containsExactly(36_000, 3_000, 1_000);
            assertThat(cli.run(
                                    "dlq",
                                    "show",
                                    queue,
                                    causes.get(0).get("exampleId").asString())
                            .out())
                    .contains("the mail server timed out", "@example.com");

            String timeouts = causes.get(0).get("errorGroup").asString();
            assertThat(cli.run("dlq", "redrive", queue, "--error-group", timeouts)
                            .out())
                    .contains("redrove 36,000");
            assertThat(cli.run("dlq", "redrive", queue, "--error", "template").out())
                    .contains("redrove 1,000");
            assertThat(cli.run("dlq", "export", queue).out()).hasLineCount(3_000);
            assertThat(cli.run("dlq", "discard", queue, "--error", "no mailbox").out())
                    .contains("discarded 3,000");
            assertThat(cli.run("status", queue, "--json").out()).contains("\"ready\":37000", "\"dead\":0");

            night.recover();
            night.assertTotalsAddUp();
        }
    }
}
