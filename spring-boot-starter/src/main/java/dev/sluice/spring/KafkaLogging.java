package dev.sluice.spring;

import org.slf4j.LoggerFactory;
import org.springframework.boot.logging.LogLevel;
import org.springframework.boot.logging.LoggerConfiguration;
import org.springframework.boot.logging.LoggingSystem;

/** At Spring Boot's default level, a worker's Kafka clients log about 900 lines for each queue as they start. */
final class KafkaLogging {
    private KafkaLogging() {}

    /** Leaves a level that the application gave Kafka, and any inherited one but {@code INFO}. */
    static void quieten(LoggingSystem logging) {
        // Only a logger that exists has a configuration.
        String name = LoggerFactory.getLogger("org.apache.kafka").getName();
        LoggerConfiguration kafka = logging.getLoggerConfiguration(name);
        if (kafka != null && kafka.getConfiguredLevel() == null && kafka.getEffectiveLevel() == LogLevel.INFO) {
            logging.setLogLevel(name, LogLevel.WARN);
        }
    }
}
