package dev.sluice.cli.shell;

import dev.sluice.common.KafkaConnection;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.Properties;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The mixin that tells every command where Kafka is. */
public final class KafkaOptions {
    private static final String BOOTSTRAP = "bootstrap.servers";
    private static final int MAX_CONFIG_CHARS = 1 << 20;
    private static final Pattern SETTING_NAME = Pattern.compile("[\\w.-]+");

    @Option(
            names = {"-b", "--bootstrap-server"},
            paramLabel = "HOST:PORT",
            description = "Kafka's brokers. Default: SLUICE_BOOTSTRAP_SERVERS, then --config, then localhost:9092.")
    private @Nullable String servers;

    @Option(names = "--config", paramLabel = "FILE", description = "Kafka client properties, such as TLS and SASL.")
    private @Nullable Path config;

    private final Terminal terminal;

    KafkaOptions(Terminal terminal) {
        this.terminal = terminal;
    }

    /** Reads {@code --config}, which may be a pipe: call it once. */
    public KafkaConnection connection() {
        Properties settings = config == null ? new Properties() : read(config);
        String fromEnvironment = terminal.environment().getOrDefault("SLUICE_BOOTSTRAP_SERVERS", "");
        if (servers != null) {
            settings.put(BOOTSTRAP, servers);
        } else if (!fromEnvironment.isBlank()) {
            settings.put(BOOTSTRAP, fromEnvironment);
        }
        settings.putIfAbsent(BOOTSTRAP, "localhost:9092");
        return KafkaConnection.of(settings);
    }

    private static Properties read(Path file) {
        Properties settings = new Properties();
        try {
            String text = Input.head(file, MAX_CONFIG_CHARS + 1);
            if (text.length() > MAX_CONFIG_CHARS) {
                throw unusable(file, "it is larger than 1 MiB");
            }
            load(file, text, settings);
        } catch (IOException e) {
            throw unusable(file, String.valueOf(e.getMessage()));
        }
        // A stray line can be part of a secret, so none is quoted.
        settings.forEach((name, value) -> {
            if ((name + "=" + value).contains(Input.NOT_TEXT)) {
                throw unusable(file, "it is not UTF-8 text; save it as UTF-8");
            }
            if (!SETTING_NAME.matcher(name.toString()).matches()) {
                throw unusable(file, "each line must read name=value, such as security.protocol=SSL");
            }
        });
        settings.replaceAll((name, value) -> value.toString().strip());
        return settings;
    }

    private static void load(Path file, String text, Properties settings) throws IOException {
        try {
            settings.load(new StringReader(text));
        } catch (IllegalArgumentException e) {
            throw unusable(file, "it has a broken \\u escape; write each backslash of a path twice");
        }
    }

    private static IllegalArgumentException unusable(Path file, String problem) {
        return new IllegalArgumentException("cannot use --config " + file + ": " + problem);
    }
}
