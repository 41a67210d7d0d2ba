package dev.sluice.testkit;

import dev.sluice.common.KafkaConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.stream.Stream;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.kafka.KafkaContainer;

/** The broker of one test run, which JUnit closes at the end. */
record SharedBroker(KafkaConnection connection, Runnable stop) implements AutoCloseable {

    static SharedBroker start() {
        if (hasTestcontainers() && dockerIsInstalled() && Docker.answers()) {
            return Docker.start();
        }
        EmbeddedBroker broker = EmbeddedBroker.builder().start();
        return new SharedBroker(broker.connection(), broker::close);
    }

    @Override
    public void close() {
        stop.run();
    }

    private static boolean hasTestcontainers() {
        return SharedBroker.class.getResource("/org/testcontainers/kafka/KafkaContainer.class") != null;
    }

    /** Testcontainers' own search is slow, and logs errors, on a machine with no Docker. */
    private static boolean dockerIsInstalled() {
        String home = System.getProperty("user.home");
        return System.getenv("DOCKER_HOST") != null
                || Stream.of("/var/run/docker.sock", home + "/.docker/contexts", home + "/.testcontainers.properties")
                        .anyMatch(path -> Files.exists(Path.of(path)));
    }

    /** A class of its own, so that nothing else needs Testcontainers to load. */
    private static final class Docker {
        private static final String IMAGE = "apache/kafka:4.4.0";

        static boolean answers() {
            return DockerClientFactory.instance().isDockerAvailable();
        }

        static SharedBroker start() {
            KafkaContainer container = new KafkaContainer(IMAGE);
            SingleNode.settings()
                    .forEach((name, value) -> container.addEnv(
                            "KAFKA_" + name.toString().toUpperCase(Locale.ROOT).replace('.', '_'), value.toString()));
            container.start();
            return new SharedBroker(KafkaConnection.to(container.getBootstrapServers()), container::stop);
        }
    }
}
