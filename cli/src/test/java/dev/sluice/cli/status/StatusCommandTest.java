package dev.sluice.cli.status;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.cli.Cli;
import dev.sluice.cli.FinishingWorker;
import dev.sluice.cli.Queues;
import dev.sluice.common.KafkaConnection;
import dev.sluice.common.TaskType;
import dev.sluice.consumer.Worker;
import dev.sluice.testkit.KafkaExtension;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import tools.jackson.databind.JsonNode;

@ExtendWith(KafkaExtension.class)
class StatusCommandTest {
    private final Cli cli;
    private final String queue;

    StatusCommandTest(KafkaConnection kafka) {
        cli = Cli.on(kafka);
        queue = new Queues(kafka).create();
    }

    @Test
    void showsEachFleetOfAQueueWithItsPartitions() {
        cli.run("create", queue, "--group", "audit");
        cli.pipe("1 2 3", "publish", queue);

        List<JsonNode> rows = cli.run("status", queue, "--json").json();

        assertThat(rows).extracting(row -> row.get("group").asString()).containsExactly("sluice." + queue, "audit");
        assertThat(rows.get(0).toString())
                .contains("\"ready\":3,\"running\":0,\"retrying\":0,\"delayed\":0,\"dead\":0", "\"workers\":0");
        assertThat(rows.get(0).get("oldestReadyAgeSeconds").asDouble()).isPositive();
        assertThat(rows.get(0).at("/partitions/0/end").asInt()).isEqualTo(3);
        assertThat(cli.run("status", queue, "--group", "audit").out())
                .containsPattern(queue + " +audit +3 ")
                .contains("PARTITION")
                .doesNotContain("sluice.");
        assertThat(cli.run("status", "--group", "audit").out()).contains(queue);
    }

    @Test
    void namesTheStoppingWorkerThatIsFinishingATask(KafkaConnection kafka) throws InterruptedException {
        cli.pipe("1", "publish", queue);
        try (var worker = new FinishingWorker(kafka, queue)) {
            await().atMost(Duration.ofMinutes(1))
                    .untilAsserted(() -> assertThat(cli.run("status", queue).out())
                            .containsPattern(queue + " +0 +1 +0 +0 +0 +\\S+ +0\\R")
                            .containsPattern("leaver\\S+@\\S+ +1 ")
                            .containsPattern("leaver\\S+@\\S+ is finishing 1 task of partition \\d"));
            JsonNode row = cli.run("status", queue, "--json").json().get(0);

            assertThat(row.at("/workerLoads/0").toString()).contains("\"running\":1,\"finishing\":1");
            assertThat(row.get("partitions").toString()).contains("\"running\":1,\"finishing\":{\"leaver");
        }
    }

    @Test
    void aWorkerWithTwoQueuesHasOneLine(KafkaConnection kafka) {
        String other = new Queues(kafka).create();
        String group = "of-" + queue;
        Worker.Builder builder = Worker.builder(kafka).group(group).concurrency(7);
        List.of(queue, other)
                .forEach(name -> builder.handle(TaskType.serde(name, null, Serdes.String()), (text, task) -> {}));

        try (Worker worker = builder.start()) {
            await().atMost(Duration.ofMinutes(1))
                    .untilAsserted(() -> assertThat(
                                    cli.run("status", "--group", group).out().lines())
                            .filteredOn(line -> line.contains("@"))
                            .singleElement()
                            .asString()
                            .contains(queue, other)
                            .containsPattern(" 0 +7 +0% "));
        }
    }

    @Test
    void anUnknownQueueIsOneLine() {
        Cli.Result result = cli.run("status", queue + "-typo");

        assertThat(result.status()).isEqualTo(1);
        assertThat(result.err()).hasLineCount(1).contains("there is no queue");
    }

    @Test
    void watchingAddsThroughputUntilStopped() {
        Cli.Running watch =
                cli.start(InputStream.nullInputStream(), "status", queue, "--watch", "--interval=100ms", "--json");
        await().atMost(Duration.ofMinutes(1)).until(() -> watch.out().size() > 0);
        cli.pipe("1 2 3", "publish", queue);
        await().atMost(Duration.ofMinutes(1))
                .until(() -> watch.out().toString(UTF_8).contains("\"ready\":3"));

        Cli.Result result = watch.stop();

        assertThat(result.status()).isZero();
        assertThat(result.json()).anySatisfy(row -> {
            assertThat(row.get("inPerSecond").asDouble(0)).isPositive();
            assertThat(row.get("secondsToDrain").isNull()).isTrue();
        });
    }
}
