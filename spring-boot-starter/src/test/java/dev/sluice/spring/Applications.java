package dev.sluice.spring;

import dev.sluice.common.KafkaConnection;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** Starts real Spring Boot applications. */
final class Applications {
    @EnableAutoConfiguration
    static final class Everything {}

    private Applications() {}

    /** With every auto-configuration on the class path, as an application has. */
    static ConfigurableApplicationContext start(KafkaConnection kafka, Class<?> beans, String... properties) {
        return run(Everything.class, kafka, beans, properties);
    }

    /** With Sluice's auto-configuration alone, which is quicker. */
    static ConfigurableApplicationContext startBare(KafkaConnection kafka, Class<?> beans, String... properties) {
        return run(SluiceAutoConfiguration.class, kafka, beans, properties);
    }

    private static ConfigurableApplicationContext run(
            Class<?> configuration, KafkaConnection kafka, Class<?> beans, String... properties) {
        return new SpringApplicationBuilder(beans, configuration)
                .properties("sluice.bootstrap-servers=" + kafka.bootstrapServers())
                .properties(properties)
                .registerShutdownHook(false)
                .run();
    }
}
