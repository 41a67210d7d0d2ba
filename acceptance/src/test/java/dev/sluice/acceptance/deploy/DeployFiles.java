package dev.sluice.acceptance.deploy;

import java.nio.file.Path;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.MappingIterator;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** Reads the files under deploy/. */
final class DeployFiles {
    private DeployFiles() {}

    static Path path(String file) {
        return Path.of("..", "deploy", file).toAbsolutePath().normalize();
    }

    /** A YAML file's first document. */
    static JsonNode yaml(String file) {
        try (MappingIterator<JsonNode> documents =
                YAMLMapper.shared().readerFor(JsonNode.class).readValues(path(file))) {
            return documents.next();
        }
    }

    static JsonNode container(String deployment) {
        return yaml("kubernetes/base/" + deployment + ".yaml").requiredAt("/spec/template/spec/containers/0");
    }

    static JsonNode service(String name) {
        return yaml("compose.yaml").requiredAt("/services/" + name);
    }

    static List<String> ruleQueries() {
        return yaml("prometheus/alerts.yaml").findValuesAsString("expr");
    }

    /** As Grafana sends them with everything selected. */
    static List<String> panelQueries() {
        return JsonMapper.shared().readTree(path("grafana/dashboard.json")).findValuesAsString("expr").stream()
                .map(query -> query.replace("$__rate_interval", "1m").replaceAll("\\$(job|queue)", ".*"))
                .toList();
    }
}
