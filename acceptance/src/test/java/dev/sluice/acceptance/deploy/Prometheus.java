package dev.sluice.acceptance.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sluice.acceptance.processes.Child;
import java.io.File;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A real Prometheus on loopback, with Sluice's rules. */
record Prometheus(Server server) implements AutoCloseable {
    static void assumeInstalled(String program) {
        assumeTrue(
                Stream.of(System.getenv("PATH").split(File.pathSeparator))
                        .anyMatch(folder -> Files.isExecutable(Path.of(folder, program))),
                program + " is not installed");
    }

    static Prometheus scraping(List<String> targets, Path folder) throws IOException {
        Path config = Files.writeString(
                folder.resolve("prometheus.yml"), """
                global: {scrape_interval: 1s, evaluation_interval: 1s}
                rule_files: ["%s"]
                scrape_configs: [{job_name: sluice-worker, static_configs: [{targets: %s}]}]
                """.formatted(DeployFiles.path("prometheus/alerts.yaml"), targets));
        ProcessBuilder command = new ProcessBuilder(
                "prometheus",
                "--config.file=" + config,
                "--storage.tsdb.path=" + folder.resolve("data"),
                "--web.listen-address=127.0.0.1:0");
        Child process = Child.start(command, folder.resolve("prometheus.log"));
        return new Prometheus(new Server(process, "(?s)Listening on.*?address=(\\S+).*Server is ready"));
    }

    JsonNode query(String expression) throws IOException, InterruptedException {
        String body = server.get("/api/v1/query?query=" + URLEncoder.encode(expression, UTF_8))
                .body();
        return JsonMapper.shared().readTree(body).requiredAt("/data/result");
    }

    @Override
    public void close() {
        server.close();
    }
}
