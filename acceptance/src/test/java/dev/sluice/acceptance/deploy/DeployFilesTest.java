package dev.sluice.acceptance.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.acceptance.processes.Child;
import dev.sluice.common.internal.text.Durations;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class DeployFilesTest {
    @ParameterizedTest
    @CsvSource({"check, config, prometheus.yml", "test, rules, alerts.test.yaml"})
    void promtoolPasses(String verb, String noun, String file, @TempDir Path folder) {
        Prometheus.assumeInstalled("promtool");
        var command = new ProcessBuilder(
                "promtool", verb, noun, DeployFiles.path("prometheus/" + file).toString());
        try (Child promtool = Child.start(command, folder.resolve("output"))) {
            assertThat(promtool.awaitExit()).as(promtool::output).isZero();
        }
    }

    @Test
    void everyAlertHasATest() {
        assertThat(DeployFiles.yaml("prometheus/alerts.test.yaml").findValuesAsString("alertname"))
                .hasSameElementsAs(DeployFiles.yaml("prometheus/alerts.yaml").findValuesAsString("alert"));
    }

    @Test
    void aWorkerIsKilledNoSoonerThanAMinuteAfterItsDrain() {
        JsonNode service = DeployFiles.service("worker");
        assertThat(Durations.parse(service.required("stop_grace_period").asString()))
                .isGreaterThanOrEqualTo(drainOf(service.required("command")).plusMinutes(1));

        JsonNode grace = DeployFiles.yaml("kubernetes/base/worker.yaml")
                .requiredAt("/spec/template/spec/terminationGracePeriodSeconds");
        assertThat(Duration.ofSeconds(grace.asLong()))
                .isGreaterThanOrEqualTo(drainOf(DeployFiles.container("worker").required("args"))
                        .plusMinutes(1));
    }

    @Test
    void portsAreThoseThatTheCommandsListenOn() {
        for (String deployment : List.of("worker", "dashboard")) {
            JsonNode container = DeployFiles.container(deployment);
            assertThat(container.required("args").toString())
                    .contains("port=" + container.requiredAt("/ports/0/containerPort") + "\"");
        }
        JsonNode scraped = DeployFiles.yaml("prometheus/prometheus.yml").findValue("port");
        assertThat(DeployFiles.service("worker").required("command").toString())
                .contains("\"--http-port\",\"" + scraped + "\"");
    }

    private static Duration drainOf(JsonNode arguments) {
        return arguments
                .valueStream()
                .map(JsonNode::asString)
                .filter(argument -> argument.startsWith("--drain="))
                .map(argument -> Durations.parse(argument.substring("--drain=".length())))
                .findFirst()
                .orElseThrow();
    }
}
