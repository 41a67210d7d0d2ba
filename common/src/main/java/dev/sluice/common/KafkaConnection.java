package dev.sluice.common;

import dev.sluice.common.internal.text.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;

/**
 * Where Kafka is, and any Kafka client settings (TLS, SASL, tuning). Immutable. A setting that would break one of
 * Sluice's guarantees is refused at once with {@link IllegalArgumentException}.
 */
public final class KafkaConnection {
    private static final String BOOTSTRAP = "bootstrap.servers";

    private static final String SCATTERS_KEYS = "a key's tasks would run on several workers";
    /** Kafka's own partitioners that ignore keys. */
    private static final List<String> KEYLESS_PARTITIONERS =
            List.of("RoundRobinPartitioner", "UniformStickyPartitioner");

    private record Rule(String setting, List<String> allowed, String reason) {}

    private static final List<Rule> RULES = List.of(
            new Rule("acks", List.of("all", "-1"), "an acknowledged task could be lost with its broker"),
            new Rule("enable.idempotence", List.of("true"), "a resent batch could repeat or reorder tasks"),
            new Rule("partitioner.ignore.keys", List.of("false"), SCATTERS_KEYS),
            new Rule("enable.auto.commit", List.of("false"), "tasks would be committed before they finish"),
            new Rule("auto.offset.reset", List.of("earliest", "none"), "waiting tasks would be skipped"),
            new Rule("isolation.level", List.of("read_committed"), "aborted records would run as tasks"),
            new Rule("transactional.id", List.of(), "Sluice's producers would fence each other"),
            new Rule("group.id", List.of(), "the group is a worker's setting (--group, or Worker.Builder.group)"));

    private final Map<String, Object> settings;

    private KafkaConnection(Map<String, ?> settings) {
        this.settings = Map.copyOf(settings);
        if (!this.settings.containsKey(BOOTSTRAP) || bootstrapServers().isBlank()) {
            throw new IllegalArgumentException(BOOTSTRAP + " must name at least one broker, such as localhost:9092");
        }
        RULES.forEach(this::check);
        checkPartitioner();
    }

    /** A plain connection to a comma-separated list of {@code host:port}. */
    public static KafkaConnection to(String bootstrapServers) {
        return new KafkaConnection(Map.of(BOOTSTRAP, bootstrapServers));
    }

    /** A connection from Kafka client settings, which must include {@code bootstrap.servers}. */
    public static KafkaConnection of(Map<String, ?> settings) {
        return new KafkaConnection(settings);
    }

    public static KafkaConnection of(Properties properties) {
        Map<String, Object> settings = new HashMap<>();
        properties.stringPropertyNames().forEach(name -> settings.put(name, properties.getProperty(name)));
        properties.forEach((name, value) -> settings.put(name.toString(), value));
        return new KafkaConnection(settings);
    }

    /** A copy with one more Kafka client setting. */
    public KafkaConnection with(String name, Object value) {
        Map<String, Object> more = new HashMap<>(settings);
        more.put(name, value);
        return new KafkaConnection(more);
    }

    public String bootstrapServers() {
        Object servers = settings.get(BOOTSTRAP);
        return servers instanceof List<?> list
                ? list.stream().map(String::valueOf).collect(Collectors.joining(","))
                : String.valueOf(servers);
    }

    /** Every setting, secrets included. */
    public Map<String, Object> settings() {
        return settings;
    }

    private void check(Rule rule) {
        Object value = settings.get(rule.setting());
        if (value != null && !rule.allowed().contains(value.toString().trim().toLowerCase(Locale.ROOT))) {
            throw refusal(rule.setting(), value.toString(), rule.reason());
        }
    }

    private void checkPartitioner() {
        Object value = settings.getOrDefault("partitioner.class", "");
        String name = value instanceof Class<?> type
                ? type.getName()
                : value.toString().trim();
        if (KEYLESS_PARTITIONERS.contains(name.substring(name.lastIndexOf('.') + 1))) {
            throw refusal("partitioner.class", name, SCATTERS_KEYS);
        }
    }

    private static IllegalArgumentException refusal(String setting, String value, String reason) {
        return new IllegalArgumentException(
                "Kafka setting " + setting + "=" + Text.line(value) + " is refused, because " + reason + "; remove it");
    }

    /** Names the brokers only: settings can hold secrets. */
    @Override
    public String toString() {
        return "Kafka at " + Text.line(bootstrapServers());
    }
}
