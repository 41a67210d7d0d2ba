package dev.sluice.consumer.internal.wiring;

import dev.sluice.common.Fleet;
import dev.sluice.common.KafkaConnection;
import dev.sluice.consumer.internal.attempt.Binding;
import dev.sluice.consumer.internal.control.Controls;
import dev.sluice.consumer.internal.engine.Destinations;
import dev.sluice.consumer.internal.engine.Engine;
import dev.sluice.consumer.internal.engine.Observer;
import dev.sluice.consumer.internal.engine.Policy;
import dev.sluice.consumer.internal.engine.Route;
import dev.sluice.consumer.internal.engine.Router;
import dev.sluice.consumer.internal.engine.TypeGates;
import dev.sluice.consumer.internal.fetch.Flow;
import dev.sluice.consumer.internal.fetch.QueueLink;
import dev.sluice.consumer.internal.fetch.Shared;
import dev.sluice.consumer.internal.observe.TaskMeters;
import dev.sluice.consumer.internal.process.ChildJvms;
import dev.sluice.consumer.internal.schedule.Limits;
import dev.sluice.consumer.internal.threads.Clock;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A builder's settings, checked and complete. */
public record WorkerPlan(
        KafkaConnection kafka,
        List<Queue> queues,
        int concurrency,
        Duration drainTimeout,
        @Nullable MeterRegistry metrics,
        boolean shutdownHook) {

    public static WorkerPlan of(Planner builder) {
        return builder.plan();
    }

    List<ChildJvms> pools() {
        return queues.stream()
                .flatMap(queue -> queue.types().stream())
                .flatMap(type -> Stream.ofNullable(type.pool()))
                .distinct()
                .toList();
    }

    /** @param pool where its handler runs, unless that is the worker's own JVM */
    public record Type(
            Binding<?> binding, Policy policy, @Nullable ChildJvms pool) {
        Binding<?> deployed() {
            return pool == null ? binding : pool.standInFor(binding, policy.timeout());
        }
    }

    /** @param unhandled the policy for tasks that have no handler */
    public record Queue(
            Fleet fleet,
            List<Type> types,
            Policy unhandled,
            Limits limits,
            Flow flow,
            @Nullable Observer observer) {
        /** The same with no handler in a child JVM. */
        public Queue inProcess() {
            var here = types.stream()
                    .map(type -> new Type(type.binding(), type.policy(), null))
                    .toList();
            return new Queue(fleet, here, unhandled, limits, flow, observer);
        }

        public Router router(
                Engine engine, Clock clock, MeterRegistry metrics, Destinations destinations, Controls orders) {
            BiFunction<@Nullable Binding<?>, Policy, Route> route = (binding, policy) -> {
                String name = binding == null ? null : binding.type().name();
                var meters = new TaskMeters(metrics, fleet.queue(), Objects.requireNonNullElse(name, "*"));
                var gates = new TypeGates(engine, clock, binding, policy, orders);
                return new Route(binding, policy, meters, destinations, orders, gates, clock, observer);
            };
            var routes = types.stream()
                    .map(type -> route.apply(type.deployed(), type.policy()))
                    .toList();
            return new Router(routes, route.apply(null, unhandled));
        }

        QueueLink link(Shared shared) {
            return new QueueLink(
                    shared,
                    fleet,
                    limits,
                    flow,
                    (destinations, orders) ->
                            router(shared.engine(), shared.clock(), shared.metrics(), destinations, orders));
        }
    }
}
