package dev.sluice.producer;

import dev.sluice.common.Task;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.SenderContext;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Observes each publish until its future completes, and gives the task the headers that carry its trace. */
final class PublishObserver {
    private final ObservationRegistry registry;

    PublishObserver(ObservationRegistry registry) {
        this.registry = registry;
    }

    <T, R> CompletableFuture<R> observe(Task<T> task, Function<Task<T>, CompletableFuture<R>> send) {
        Map<String, String> trace = new LinkedHashMap<>();
        SenderContext<Map<String, String>> context =
                new SenderContext<>((carrier, name, value) -> trace.put(name, value));
        context.setCarrier(trace);
        String queue = task.type().queue();
        Observation observation = Observation.createNotStarted("sluice.publish", () -> context, registry)
                .contextualName("publish " + queue)
                .lowCardinalityKeyValue("queue", queue)
                .lowCardinalityKeyValue(
                        "type", Objects.requireNonNullElse(task.type().name(), "*"))
                .start();
        CompletableFuture<R> sent;
        try {
            sent = send.apply(withTrace(task, trace));
        } catch (RuntimeException e) {
            observation.error(e).stop();
            throw e;
        }
        var unused = sent.whenComplete((value, error) -> {
            if (error != null) {
                observation.error(error);
            } else if (value instanceof Receipt receipt) {
                observation.highCardinalityKeyValue("sluice.id", receipt.id());
            }
            observation.stop();
        });
        return sent;
    }

    /** A task that already carries a trace stays in it. */
    private static <T> Task<T> withTrace(Task<T> task, Map<String, String> trace) {
        if (task.headers().stream().anyMatch(header -> trace.containsKey(header.key()))) {
            return task;
        }
        Task<T> traced = task;
        for (Map.Entry<String, String> header : trace.entrySet()) {
            traced = traced.header(header.getKey(), header.getValue());
        }
        return traced;
    }
}
