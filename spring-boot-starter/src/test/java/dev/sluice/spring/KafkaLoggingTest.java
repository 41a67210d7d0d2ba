package dev.sluice.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.common.KafkaConnection;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.logging.LogLevel;
import org.springframework.boot.logging.LoggingSystem;

class KafkaLoggingTest {
    private static final String KAFKA = "org.apache.kafka";

    private final LoggingSystem logging = LoggingSystem.get(getClass().getClassLoader());

    static class Empty {}

    @BeforeEach
    @AfterEach
    void forgetLevels() {
        logging.setLogLevel("org.apache", null);
        logging.setLogLevel(KAFKA, null);
    }

    @ParameterizedTest
    @CsvSource({"org.apache=info, WARN", "org.apache=debug, DEBUG", "org.apache=error, ERROR", KAFKA + "=info, INFO"})
    void kafkaOnlyWarnsUnlessTheApplicationChoseALevel(String setting, LogLevel expected) {
        try (var application =
                Applications.startBare(KafkaConnection.to("never-used"), Empty.class, "logging.level." + setting)) {
            assertThat(logging.getLoggerConfiguration(KAFKA).getEffectiveLevel())
                    .isEqualTo(expected);
        }
    }
}
