package dev.sluice.cli;

import dev.sluice.cli.shell.Terminal;
import java.util.List;

/** Sends logs to stderr. Must run before the first logger is made. */
final class Logging {
    /** Sluice reports what goes wrong with these in its own words. */
    private static final List<String> LIBRARIES =
            List.of("org.apache.kafka", "kafka", "state.change.logger", "io.javalin", "org.eclipse.jetty");

    private Logging() {}

    static boolean isDebug(Terminal terminal) {
        return !terminal.environment().getOrDefault("SLUICE_DEBUG", "").isEmpty();
    }

    static void configure(Terminal terminal) {
        System.setErr(terminal.err());
        boolean debug = isDebug(terminal);
        set("showDateTime", "true");
        set("dateTimeFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSXXX");
        set("showThreadName", "false");
        set("showLogName", Boolean.toString(debug));
        set("log.dev.sluice", debug ? "debug" : "info");
        set("log.io.micrometer", debug ? "info" : "error");
        LIBRARIES.forEach(logger -> set("log." + logger, debug ? "info" : "off"));
    }

    /** A property given in JAVA_OPTS wins. */
    private static void set(String name, String value) {
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger." + name, value);
    }
}
