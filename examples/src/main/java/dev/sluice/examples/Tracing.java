package dev.sluice.examples;

import static dev.sluice.examples.Mail.EMAIL;

import dev.sluice.common.KafkaConnection;
import dev.sluice.common.Task;
import dev.sluice.consumer.Worker;
import dev.sluice.examples.Mail.Email;
import dev.sluice.producer.Publisher;
import io.micrometer.observation.ObservationHandler.FirstMatchingCompositeObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.tracing.handler.DefaultTracingObservationHandler;
import io.micrometer.tracing.handler.PropagatingReceiverTracingObservationHandler;
import io.micrometer.tracing.handler.PropagatingSenderTracingObservationHandler;
import io.micrometer.tracing.otel.bridge.OtelCurrentTraceContext;
import io.micrometer.tracing.otel.bridge.OtelPropagator;
import io.micrometer.tracing.otel.bridge.OtelTracer;
import io.opentelemetry.api.OpenTelemetry;

/** One trace from a publisher to a worker. */
final class Tracing {
    private Tracing() {}

    static ObservationRegistry registry(OpenTelemetry openTelemetry) {
        // @start region=opentelemetry
        var otel = openTelemetry.getTracer("mailer");
        var tracer = new OtelTracer(otel, new OtelCurrentTraceContext(), event -> {});
        var propagator = new OtelPropagator(openTelemetry.getPropagators(), otel);
        var observations = ObservationRegistry.create();
        observations
                .observationConfig()
                .observationHandler(new FirstMatchingCompositeObservationHandler(
                        new PropagatingSenderTracingObservationHandler<>(tracer, propagator),
                        new PropagatingReceiverTracingObservationHandler<>(tracer, propagator),
                        new DefaultTracingObservationHandler(tracer)));
        // @end
        return observations;
    }

    static void sendOne(KafkaConnection kafka, ObservationRegistry observations, Smtp smtp, Task<Email> one) {
        // @start region=tracing
        var publisher = Publisher.builder(kafka).observations(observations).connect();
        var worker = Worker.builder(kafka)
                .observations(observations)
                .mdc(true)
                .handle(EMAIL, (email, task) -> smtp.send(email))
                .start();
        // @end
        try (publisher;
                worker) {
            publisher.call(one, Void.class).join();
        }
    }
}
