package dev.sluice.producer;

import dev.sluice.common.Fleet;
import dev.sluice.common.KafkaConnection;
import dev.sluice.common.SluiceException;
import dev.sluice.common.Task;
import dev.sluice.common.TaskStatus;
import dev.sluice.common.internal.check.Checks;
import dev.sluice.common.internal.client.Clients;
import dev.sluice.common.internal.topics.Topics;
import dev.sluice.common.internal.tracking.TaskWatcher;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.Producer;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.type.TypeReference;

/**
 * Writes tasks to their queues. Thread-safe: an application needs one, for all its queues. Tasks with one key are
 * stored in the order of the calls that published them.
 *
 * <p>The first task for a queue waits while the queue's topic is looked up and, if missing, created. Continuations on
 * the returned futures run on the publisher's own threads, and may block, publish and join.
 */
public final class Publisher implements AutoCloseable {
    /** Kafka's client takes a batch's full size for its first task, and a partition can have six batches on the way. */
    private static final int BATCH_BYTES =
            (int) Math.max(16 << 10, Math.min(128 << 10, Runtime.getRuntime().maxMemory() / 8_192));

    private static final int LARGEST_REQUEST = 64 << 20;

    private static final Map<String, Object> DEFAULTS = Map.of(
            // A lone task leaves at once. Under load, batches fill while earlier ones are in flight.
            "linger.ms",
            0,
            "batch.size",
            BATCH_BYTES,
            "send.buffer.bytes",
            1 << 20,
            "buffer.memory",
            Math.max(LARGEST_REQUEST, 1_280 * BATCH_BYTES),
            "max.request.size",
            LARGEST_REQUEST);
    /** The dispatcher does the waiting, so Kafka's client must never block, nor forget a topic because it was idle. */
    private static final Map<String, Object> FIXED =
            Map.of("max.block.ms", 0, "metadata.max.idle.ms", Long.MAX_VALUE / 2);

    private static final int KAFKA_DELIVERY_MILLIS = 120_000;

    private final TaskIds ids = new TaskIds();
    private final AtomicBoolean closed = new AtomicBoolean();
    private final Admin admin;
    private final PublisherMetrics metrics;
    private final Producer<byte[], byte[]> producer;
    private final Queues queues;
    private final Outbox outbox;
    private final TaskWatcher watcher;
    private final @Nullable String group;
    private final @Nullable PublishObserver observer;

    private Publisher(Builder builder) {
        Clients clients = new Clients(builder.kafka);
        admin = clients.connectAdmin();
        metrics = new PublisherMetrics(builder.registry);
        try {
            producer = clients.producer(metrics.name(), DEFAULTS, FIXED);
        } catch (RuntimeException e) {
            metrics.close();
            admin.close(Duration.ZERO);
            throw e;
        }
        Topics topics = new Topics(clients, admin);
        Object patience = builder.kafka.settings().getOrDefault("delivery.timeout.ms", KAFKA_DELIVERY_MILLIS);
        var dispatcher = new Dispatcher(
                producer, Duration.ofMillis(Long.parseLong(patience.toString().trim())));
        queues = new Queues(topics, builder.maxTaskBytes);
        outbox = new Outbox(dispatcher, queues, metrics, builder.bufferBytes);
        watcher = new TaskWatcher(clients, topics, outbox.results());
        group = builder.group;
        observer = builder.observer;
        metrics.watch(outbox, producer);
    }

    /** A publisher with the default settings, or a {@link SluiceException} within seconds if Kafka is out of reach. */
    public static Publisher connect(KafkaConnection kafka) {
        return builder(kafka).connect();
    }

    public static Builder builder(KafkaConnection kafka) {
        return new Builder(kafka);
    }

    /**
     * Sends a task, first waiting for room if the buffer is full. The future completes when Kafka has stored the task,
     * or fails with a {@link SluiceException}. Cancelling it does not take the task back.
     *
     * @throws InvalidTaskException if the task is refused by {@link #check}
     * @throws SluiceException if the queue cannot be found or created, or the thread is interrupted
     */
    public <T> CompletableFuture<Receipt> publish(Task<T> task) {
        return observer == null ? put(task) : observer.observe(task, this::put);
    }

    /**
     * Like {@link #publish}, but never waits. What only Kafka can say of a queue that is new to this publisher, such
     * as that the task is too large for it, fails the future.
     *
     * @throws BufferFullException if there is no room
     */
    public <T> CompletableFuture<Receipt> tryPublish(Task<T> task) {
        return observer == null ? offer(task) : observer.observe(task, this::offer);
    }

    /**
     * Publishes the task as a tracked one, and completes with its handler's result, or null if that set none. It fails
     * with {@link TaskFailedException} if the task is dead or cancelled, or its result was not kept. Cancelling the
     * future, or its {@code orTimeout}, ends the wait but not the task. Throws as {@link #publish} does.
     */
    public <T, R> CompletableFuture<R> call(Task<T> task, Class<R> result) {
        return callFor(task, result);
    }

    /** For a result of a generic type, such as {@code List<Page>}. */
    public <T, R> CompletableFuture<R> call(Task<T> task, TypeReference<R> result) {
        return callFor(task, result.getType());
    }

    /**
     * Does all that {@link #publish} does before sending, which includes creating a missing queue.
     *
     * @throws InvalidTaskException if the task fails its type's validator, cannot be encoded or is too large
     */
    public <T> void check(Task<T> task) {
        admit(task);
    }

    /**
     * Waits until every task published so far has succeeded or failed, and its continuations have run. Called from a
     * continuation, it waits for Kafka only. Failures are reported by the futures alone.
     */
    public void flush() {
        outbox.flush();
        outbox.awaitContinuations();
    }

    /** Flushes, fails the calls that still wait for a result, and disconnects. A thread's earlier interrupt does not cut this short. */
    @Override
    public void close() {
        boolean interrupted = Thread.interrupted();
        try {
            outbox.flush();
            // A continuation may be waiting for a result that no worker will give.
            watcher.close();
            // While still open, so that continuations can publish.
            flush();
        } finally {
            disconnect();
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private void disconnect() {
        if (closed.compareAndSet(false, true)) {
            try (admin;
                    metrics) {
                watcher.close();
                producer.close();
                outbox.awaitContinuations();
            }
        }
    }

    /** How many calls wait for their result. */
    int calls() {
        return watcher.size();
    }

    private <T> CompletableFuture<Receipt> put(Task<T> task) {
        return outbox.put(admit(task));
    }

    private <T> CompletableFuture<Receipt> offer(Task<T> task) {
        return outbox.offer(encode(task));
    }

    private <T, R> CompletableFuture<R> callFor(Task<T> task, Type result) {
        return observer == null
                ? putAndWatch(task, result)
                : observer.observe(task, traced -> putAndWatch(traced, result));
    }

    private <T, R> CompletableFuture<R> putAndWatch(Task<T> task, Type result) {
        EncodedTask encoded = admit(task.track());
        Fleet fleet = Fleet.of(encoded.queue(), group);
        CompletableFuture<TaskStatus> end = watcher.watch(fleet, Objects.requireNonNull(encoded.queued()));
        try {
            return new Call<R>(result).await(outbox.put(encoded), end);
        } catch (RuntimeException e) {
            end.cancel(false);
            throw e;
        }
    }

    private <T> EncodedTask admit(Task<T> task) {
        EncodedTask encoded = encode(task);
        queues.admit(encoded);
        return encoded;
    }

    private <T> EncodedTask encode(Task<T> task) {
        if (closed.get()) {
            throw new IllegalStateException("the publisher is closed");
        }
        return EncodedTask.of(task, ids);
    }

    /** Each setter refuses a bad value at once. */
    public static final class Builder {
        private final KafkaConnection kafka;
        private int bufferBytes = 32 << 20;
        private @Nullable Integer maxTaskBytes;
        private @Nullable MeterRegistry registry;
        private @Nullable String group;
        private @Nullable PublishObserver observer;

        private Builder(KafkaConnection kafka) {
            this.kafka = Objects.requireNonNull(kafka, "kafka");
        }

        /** Room for tasks that Kafka has not acknowledged yet; 32 MiB by default. A larger task goes alone. */
        public Builder bufferBytes(int bytes) {
            bufferBytes = Checks.atLeastOne("bufferBytes", bytes);
            return this;
        }

        /** The largest task with its key and headers, before compression. By default, what its topic allows. */
        public Builder maxTaskBytes(int bytes) {
            maxTaskBytes = Checks.atLeastOne("maxTaskBytes", bytes);
            return this;
        }

        /** The fleet whose results {@link Publisher#call} waits for, where that is not the queue's default one. */
        public Builder group(String group) {
            this.group = Fleet.checkGroup(group);
            return this;
        }

        public Builder metrics(MeterRegistry registry) {
            this.registry = Objects.requireNonNull(registry, "registry");
            return this;
        }

        /** Observes each publish. With a tracing handler in the registry, tasks carry their trace to the workers. */
        public Builder observations(ObservationRegistry registry) {
            this.observer = new PublishObserver(Objects.requireNonNull(registry, "registry"));
            return this;
        }

        /** Throws a {@link SluiceException} within seconds if Kafka is out of reach. */
        public Publisher connect() {
            return new Publisher(this);
        }
    }
}
