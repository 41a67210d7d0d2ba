package dev.sluice.consumer.wiring;

import dev.sluice.common.Fleet;
import dev.sluice.common.KafkaConnection;
import dev.sluice.consumer.core.Limits;
import dev.sluice.consumer.observe.TaskMeters;
import dev.sluice.consumer.run.Binding;
import dev.sluice.consumer.run.Destinations;
import dev.sluice.consumer.run.Policy;
import dev.sluice.consumer.run.Route;
import dev.sluice.consumer.run.Router;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A builder's settings, checked and complete. */
public record WorkerPlan(
        KafkaConnection kafka,
        List<Queue> queues,
        int concurrency,
        Duration drainTimeout,
        @Nullable MeterRegistry metrics,
        boolean shutdownHook) {

    public record Type(Binding<?> binding, Policy policy) {}

    /** @param unhandled the policy for tasks that have no handler */
    public record Queue(Fleet fleet, List<Type> types, Policy unhandled, Limits limits) {
        Router router(MeterRegistry metrics, Destinations destinations) {
            List<Route> routes = types.stream()
                    .map(type -> {
                        String name =
                                Objects.requireNonNullElse(type.binding().type().name(), "*");
                        return new Route(
                                type.binding(),
                                type.policy(),
                                new TaskMeters(metrics, fleet.queue(), name),
                                destinations);
                    })
                    .toList();
            return new Router(
                    routes, new Route(null, unhandled, new TaskMeters(metrics, fleet.queue(), "*"), destinations));
        }
    }
}
