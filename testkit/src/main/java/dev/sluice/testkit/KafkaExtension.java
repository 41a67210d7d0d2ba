package dev.sluice.testkit;

import dev.sluice.common.KafkaConnection;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Gives a {@link KafkaConnection} to any test, constructor or lifecycle method that takes one. All tests of a run share
 * one broker, so each needs queue names of its own. The broker is Testcontainers' Kafka where
 * {@code org.testcontainers:testcontainers-kafka} is on the class path and Docker answers, and otherwise an
 * {@link EmbeddedBroker}.
 */
public final class KafkaExtension implements ParameterResolver {
    private static final Namespace NAMESPACE = Namespace.create(KafkaExtension.class);

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == KafkaConnection.class;
    }

    @Override
    public KafkaConnection resolveParameter(ParameterContext parameter, ExtensionContext context) {
        return context.getRoot()
                .getStore(NAMESPACE)
                .getOrComputeIfAbsent(SharedBroker.class, key -> SharedBroker.start(), SharedBroker.class)
                .connection();
    }
}
