package dev.sluice.consumer.internal.process;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.sluice.common.Codec;
import dev.sluice.common.SluiceException;
import dev.sluice.common.TaskType;
import dev.sluice.common.internal.wire.DefaultJson;
import dev.sluice.consumer.BatchHandler;
import dev.sluice.consumer.TaskContext;
import dev.sluice.consumer.Verdict;
import dev.sluice.consumer.internal.attempt.Binding;
import dev.sluice.consumer.internal.process.jvm.Report;
import dev.sluice.consumer.internal.process.jvm.Request;
import dev.sluice.consumer.internal.process.jvm.TaskServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.BiConsumer;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.util.RawValue;

/** The pool behind {@link dev.sluice.consumer.Worker.Builder#isolate}, which its worker starts and closes. */
public final class ChildJvms implements AutoCloseable {
    private static final int START_SECONDS = 120;
    private static final Duration PAUSE = Duration.ofMillis(100);
    /** A task waits for a child that is starting for this share of its timeout, and then steps aside at no cost. */
    private static final int SHARE_OF_TIMEOUT = 10;

    /** Only a child decodes a payload, since that can be what exhausts memory. */
    private static final class Undecoded implements Codec<Optional<byte[]>> {
        @Override
        public byte[] encode(String queue, Headers headers, Optional<byte[]> payload) {
            return payload.orElseThrow();
        }

        @Override
        public Optional<byte[]> decode(String queue, Headers headers, byte @Nullable [] value) {
            return Optional.ofNullable(value);
        }
    }

    private final Children children = new Children();
    private final Pool pool;

    public ChildJvms(Class<?> main, List<? extends Class<?>> handlers, String maxHeap, int size) {
        pool = new Pool(JavaCommand.of(main, handlers, maxHeap), size, children);
    }

    /** Returns once one child can take tasks. */
    public void start() {
        pool.start();
        Object failure = CompletableFuture.anyOf(pool.works(), pool.broken())
                .completeOnTimeout(
                        pool.cannotStart("it was not ready in " + START_SECONDS + "s"), START_SECONDS, SECONDS)
                .join();
        if (failure != null) {
            throw new SluiceException(failure.toString());
        }
    }

    public Pooled pool() {
        return pool;
    }

    /** A handler of the same type that has a child do the work. */
    public Binding<?> standInFor(Binding<?> binding, Duration timeout) {
        TaskType<Optional<byte[]>> type =
                TaskType.of(binding.type().queue(), binding.type().name(), new Undecoded());
        Duration patience = timeout.dividedBy(SHARE_OF_TIMEOUT);
        if (binding instanceof Binding.Batched<?> batched) {
            BatchHandler<Optional<byte[]>> handler = batch -> {
                var items = batch.stream()
                        .map(item -> itemOf(item.payload(), item.task()))
                        .toList();
                var tasks = batch.stream().map(BatchHandler.Item::task).toList();
                call(
                        Request.of(type, items),
                        tasks,
                        patience,
                        (place, error) -> batch.get(place).fail(error));
            };
            return new Binding.Batched<>(type, handler, batched.size(), batched.linger());
        }
        return new Binding.Blocking<>(type, (value, task) -> {
            Request request = Request.of(type, List.of(itemOf(value, task)));
            call(request, List.of(task), patience, (place, error) -> {
                throw error;
            });
        });
    }

    /** As {@link ProcessHandler#stopping}. */
    public void stopping() {
        children.stopping();
    }

    @Override
    public void close() {
        pool.close();
    }

    private static Request.Item itemOf(Optional<byte[]> value, TaskContext task) {
        return Request.Item.of(value.orElse(null), task, ChildState.savedBy(task));
    }

    private void call(
            Request request, List<TaskContext> tasks, Duration patience, BiConsumer<Integer, RuntimeException> failed)
            throws InterruptedException, ExecutionException {
        byte[] question = TaskServer.line(request);
        PoolChild jvm = pool.take(patience).orElseThrow(() -> Verdict.postpone(PAUSE));
        List<Report> ends = new ArrayList<>();
        List<ChildState> states = tasks.stream().map(ChildState::new).toList();
        Optional<List<Report>> answer = jvm.run(question, tasks.get(0).id(), line -> read(line, tasks, states, ends));
        if (answer.isEmpty()) {
            Exit exit = jvm.child().exit().get();
            throw children.fellToStop(jvm.child(), exit)
                    ? Verdict.postpone(PAUSE)
                    : exit.as(Verdict::crashed, "the child JVM ended with ");
        }
        pool.giveBack(jvm);
        for (Report end : answer.get()) {
            if (end.failure() != null) {
                failed.accept(end.item(), end.failure().toException());
            } else {
                tasks.get(end.item()).result(end.result());
            }
        }
    }

    private static Optional<List<Report>> read(
            String line, List<TaskContext> tasks, List<ChildState> states, List<Report> ends) {
        Report report;
        try {
            report = DefaultJson.MAPPER.readValue(line, Report.class);
        } catch (JacksonException e) {
            // The child died while it was writing this.
            return Optional.empty();
        }
        if (report.progress() != null) {
            tasks.get(report.item())
                    .progress(report.progress().fraction(), report.progress().message());
        } else if (report.save() != null) {
            states.get(report.item()).keep(new RawValue(report.save()));
        } else {
            ends.add(report);
        }
        return ends.size() == tasks.size() ? Optional.of(ends) : Optional.empty();
    }
}
