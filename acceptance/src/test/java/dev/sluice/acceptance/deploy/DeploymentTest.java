package dev.sluice.acceptance.deploy;

import static dev.sluice.acceptance.deploy.Server.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.acceptance.processes.Child;
import dev.sluice.common.KafkaConnection;
import dev.sluice.common.TaskType;
import dev.sluice.producer.Publisher;
import dev.sluice.testkit.KafkaExtension;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Runs the commands of the Compose file and the manifests from the release archive, on loopback. */
@ExtendWith(KafkaExtension.class)
class DeploymentTest {
    private static final String QUEUE = "example";
    private static final String TOKEN = "a-token-for-this-test";
    private static final Pattern METRIC = Pattern.compile("\\b(sluice|jvm|process)_\\w+");

    private static Release release;
    private static KafkaConnection kafka;

    @BeforeAll
    static void unpack(KafkaConnection connection, @TempDir Path folder) throws Exception {
        kafka = connection;
        release = Release.unpackInto(Files.createDirectory(folder.resolve("a release")));
        Files.writeString(
                release.folder().resolve("kafka.properties"), "bootstrap.servers=" + kafka.bootstrapServers());
        try (Admin admin = Admin.create(kafka.settings())) {
            NewTopic topic = new NewTopic(QUEUE, 2, (short) 1).configs(Map.of("retention.ms", "3600000"));
            admin.createTopics(List.of(topic)).all().get();
        }
    }

    @Test
    void theArchiveKnowsItsVersionAndCompletesItsCommands() throws IOException {
        try (Child sluice = release.sluice(Map.of(), List.of("--version"))) {
            assertThat(sluice.awaitExit()).isZero();
            assertThat(sluice.output()).isEqualTo("sluice " + release.version() + "\n");
        }
        String script = "source \"$0\"; COMP_WORDS=(sluice dlq red); COMP_CWORD=2; COMP_LINE=${COMP_WORDS[*]};"
                + " _complete_sluice; echo \"${COMPREPLY[*]}\"";
        String completion = release.home().resolve("completion/sluice.bash").toString();
        try (Child bash = release.start(new ProcessBuilder("bash", "-c", script, completion))) {
            bash.awaitExit();
            assertThat(bash.output()).isEqualTo("redrive\n");
        }
    }

    @Test
    void workersPassTheirProbesFeedEveryRuleAndPanelAndStopCleanly(@TempDir Path folder) throws Exception {
        Prometheus.assumeInstalled("prometheus");
        JsonNode container = DeployFiles.container("worker");
        try (Server pod = start(container.required("args"), Map.of());
                Server replica = startService("worker", Map.of());
                Prometheus prometheus = Prometheus.scraping(List.of(pod.address(), replica.address()), folder)) {
            publish(QUEUE, 20);
            awaitProbes(container, pod);

            awaitSeries(prometheus, "count(sluice_partitions == 1) == 2");
            awaitSeries(prometheus, "sum(sluice_tasks_total{outcome='succeeded'}) >= 20");
            awaitSeries(prometheus, "sluice_retention_seconds == 3600");
            for (String metric : metricsInUse()) {
                awaitSeries(prometheus, metric);
            }
            for (String query : DeployFiles.panelQueries()) {
                awaitSeries(prometheus, query);
            }
            assertThat(prometheus.query("ALERTS{alertstate='firing'}")).isEmpty();

            assertThat(pod.process().terminate()).as(pod.process()::output).isZero();
            awaitSeries(prometheus, "ALERTS{alertname='SluiceWorkerDown', instance='" + pod.address() + "'}");
        }
    }

    @Test
    void theDashboardGivesKedaTheBacklogWithNoWorkerUp() throws Exception {
        JsonNode trigger = DeployFiles.yaml("kubernetes/keda/scaling.yaml").requiredAt("/spec/triggers/0/metadata");
        String path = URI.create(trigger.required("url").asString()).getPath().replace(QUEUE, "unserved");
        JsonNode container = DeployFiles.container("dashboard");
        JsonNode readToken = container.requiredAt("/env/1");
        Map<String, String> environment = Map.of(readToken.required("name").asString(), TOKEN);
        assertThat(readToken.requiredAt("/valueFrom/secretKeyRef/name"))
                .isEqualTo(DeployFiles.yaml("kubernetes/keda/scaling.yaml")
                        .requiredAt("/spec/triggers/0/authenticationRef/name"));
        try (Server pod = start(container.required("args"), environment);
                Server service = startService("dashboard", environment)) {
            publish("unserved", 3);
            awaitProbes(container, pod);

            for (Server dashboard : List.of(pod, service)) {
                assertThat(dashboard.get(path).statusCode()).isEqualTo(401);
                String body =
                        dashboard.get(path, "Authorization", "Bearer " + TOKEN).body();
                JsonNode backlog = JsonMapper.shared()
                        .readTree(body)
                        .required(trigger.required("valueLocation").asString());
                assertThat(backlog.intValue()).isEqualTo(3);
            }
        }
    }

    private static void awaitProbes(JsonNode container, Server pod) {
        assertThat(container.findValuesAsString("path"))
                .isNotEmpty()
                .allSatisfy(path ->
                        await(path).atMost(PATIENCE).until(() -> pod.get(path).statusCode() == 200));
    }

    private static List<String> metricsInUse() {
        List<String> metrics = Stream.concat(DeployFiles.ruleQueries().stream(), DeployFiles.panelQueries().stream())
                .flatMap(query -> METRIC.matcher(query).results())
                .map(MatchResult::group)
                .distinct()
                .toList();
        assertThat(metrics).contains("sluice_tasks_missed_total", "jvm_memory_used_bytes");
        return metrics;
    }

    private static void awaitSeries(Prometheus prometheus, String query) {
        await(query)
                .atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .until(() -> !prometheus.query(query).isEmpty());
    }

    private static void publish(String queue, int tasks) {
        try (Publisher publisher = Publisher.connect(kafka)) {
            for (int i = 0; i < tasks; i++) {
                publisher
                        .publish(TaskType.json(queue, null, Integer.class).task(i))
                        .join();
            }
        }
    }

    private static Server startService(String name, Map<String, String> environment) throws IOException {
        var all = new HashMap<>(environment);
        all.put("SLUICE_BOOTSTRAP_SERVERS", kafka.bootstrapServers());
        return start(DeployFiles.service(name).required("command"), all);
    }

    private static Server start(JsonNode args, Map<String, String> environment) throws IOException {
        List<String> local = args.valueStream()
                .map(arg -> arg.asString()
                        .replace("0.0.0.0", "127.0.0.1")
                        .replaceAll("9464|8080", "0")
                        .replace("/etc/sluice/", ""))
                .toList();
        return new Server(release.sluice(environment, local), "http://(127\\.0\\.0\\.1:\\d+)\\s");
    }
}
