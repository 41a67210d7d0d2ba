package dev.sluice.consumer.internal.process.jvm;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.common.internal.wire.DefaultJson;
import dev.sluice.consumer.BatchHandler;
import dev.sluice.consumer.Verdict;
import dev.sluice.consumer.internal.attempt.Binding;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import tools.jackson.databind.MappingIterator;

/** A child JVM's loop: reads a request, calls its handler, and reports. */
public final class TaskServer {
    /**
     * The shell command that starts a child. It moves the worker's pipes away from stdin and stdout, so that nothing a
     * handler reads or prints can touch them, even from native code or a process of its own.
     */
    public static final String LAUNCH = "exec \"$@\" 3<&0 4>&1 </dev/null >&2";

    private record Item<T>(T payload, ChildTask task) implements BatchHandler.Item<T> {
        @Override
        public void fail(Throwable error) {
            task.fail(Objects.requireNonNull(error, "error"));
        }
    }

    private final List<Binding<?>> bindings;
    private final OutputStream reports;

    private TaskServer(List<Binding<?>> bindings, OutputStream reports) {
        this.bindings = bindings;
        this.reports = reports;
    }

    /** Returns when the worker ends its input. */
    public static void serve(List<Binding<?>> bindings) throws IOException {
        try (var requests = new FileInputStream("/dev/fd/3");
                var reports = new FileOutputStream("/dev/fd/4")) {
            TaskServer server = new TaskServer(bindings, reports);
            var reader = DefaultJson.MAPPER.readerFor(Request.class);
            server.send(Report.GREETING);
            try (MappingIterator<Request> next = reader.readValues(requests)) {
                next.forEachRemaining(server::answer);
            }
        }
    }

    /** A request or a report as it crosses a pipe. */
    public static byte[] line(Record message) {
        return (DefaultJson.MAPPER.writeValueAsString(message) + "\n").getBytes(UTF_8);
    }

    private void answer(Request request) {
        List<ChildTask> tasks = IntStream.range(0, request.items().size())
                .mapToObj(place -> new ChildTask(request, place, this::send))
                .toList();
        Throwable thrown = null;
        try {
            Binding<?> binding = bindingFor(request);
            if (binding instanceof Binding.Batched<?> batched) {
                runBatch(batched, tasks);
            } else if (binding instanceof Binding.Single<?> single) {
                run(single, tasks.get(0));
            }
        } catch (Throwable e) {
            thrown = e;
        }
        boolean unused = Thread.interrupted();
        for (ChildTask task : tasks) {
            task.end(thrown);
        }
    }

    private Binding<?> bindingFor(Request request) {
        return bindings.stream()
                .filter(binding -> binding.type().queue().equals(request.queue())
                        && Objects.equals(binding.type().name(), request.handler()))
                .findFirst()
                .orElseThrow(() -> Verdict.stopWorker("a child JVM has no handler for " + request.queue() + "/"
                        + request.handler() + "; register the same types in every JVM"));
    }

    private static void run(Binding.Single<?> single, ChildTask task) throws Exception {
        CompletionStage<?> stage = single.start(task.record, task);
        if (stage != null) {
            // Not every stage can be turned into a future.
            CompletableFuture<Boolean> done = new CompletableFuture<>();
            var unused = stage.handle((result, error) -> {
                if (error != null) {
                    task.fail(error);
                } else if (result != null) {
                    task.result(result);
                }
                return done.complete(true);
            });
            done.join();
        }
    }

    private static <T> void runBatch(Binding.Batched<T> batched, List<ChildTask> tasks) throws Exception {
        List<BatchHandler.Item<T>> items = new ArrayList<>();
        for (ChildTask task : tasks) {
            try {
                items.add(new Item<>(batched.decode(task.record), task));
            } catch (RuntimeException e) {
                task.fail(e);
            }
        }
        if (!items.isEmpty()) {
            batched.handler().handle(List.copyOf(items));
        }
    }

    private synchronized void send(Report report) {
        try {
            reports.write(line(report));
        } catch (IOException e) {
            throw new UncheckedIOException("the worker is gone", e);
        }
    }
}
