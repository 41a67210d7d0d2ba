package dev.sluice.producer;

import dev.sluice.common.Fleet;
import dev.sluice.common.SluiceException;
import dev.sluice.common.TaskStatus;
import dev.sluice.common.internal.client.KafkaErrors;
import dev.sluice.common.internal.text.Text;
import dev.sluice.common.internal.wire.StatusRecords;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The bounded buffer of tasks on their way to Kafka. Thread-safe. */
final class Outbox {
    /** Roughly what a task's future and callback take on the heap. */
    private static final int BOOKKEEPING_BYTES = 256;

    private static final Logger LOG = LoggerFactory.getLogger(Outbox.class);

    private final Dispatcher dispatcher;
    private final Queues queues;
    private final PublisherMetrics metrics;
    private final int capacity;
    /** Its room comes back when a task's future completes, so slow continuations slow the publishing threads. */
    private final Lane callers;
    /**
     * For tasks that continuations publish, which could not wait for room or a result that is queued behind
     * themselves. Its room comes back on Kafka's answer.
     */
    private final Lane continuations;

    /** For the results of calls, which a continuation may be waiting for. */
    private final Callbacks results = new Callbacks();

    private record Lane(Semaphore room, Callbacks callbacks) {
        Lane(int bytes) {
            // Fair, so that small tasks cannot starve a large one.
            this(new Semaphore(bytes, true), new Callbacks());
        }
    }

    Outbox(Dispatcher dispatcher, Queues queues, PublisherMetrics metrics, int capacity) {
        this.dispatcher = dispatcher;
        this.queues = queues;
        this.metrics = metrics;
        this.capacity = capacity;
        this.callers = new Lane(capacity);
        this.continuations = new Lane(capacity);
    }

    CompletableFuture<Receipt> put(EncodedTask task) {
        Delivery delivery = new Delivery(task);
        try {
            delivery.lane.room().acquire(delivery.bytes);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SluiceException("interrupted while publishing to " + delivery.queue + "; nothing was sent", e);
        }
        return send(task, null, delivery);
    }

    /** Never waits: a task whose topics are not known yet is admitted on its way. */
    CompletableFuture<Receipt> offer(EncodedTask task) {
        Runnable admit = queues.admitAtOnce(task) ? null : () -> queues.admit(task);
        Delivery delivery = new Delivery(task);
        if (!delivery.lane.room().tryAcquire(delivery.bytes)) {
            metrics.refused(delivery.queue);
            throw new BufferFullException(capacity);
        }
        return send(task, admit, delivery);
    }

    /** Waits until every task so far has succeeded or failed. */
    void flush() {
        try {
            dispatcher.flush();
            // Tracked tasks' reports are sent only now.
            dispatcher.flush();
        } catch (InterruptedException | InterruptException e) {
            Thread.currentThread().interrupt();
            throw new SluiceException("interrupted while waiting for Kafka to acknowledge tasks", e);
        }
    }

    /** Where the continuations of calls run. */
    Executor results() {
        return results;
    }

    long bufferedBytes() {
        return 2L * capacity
                - callers.room().availablePermits()
                - continuations.room().availablePermits();
    }

    /** Waits for the continuations of the tasks that Kafka has answered, unless this thread is running one. */
    void awaitContinuations() {
        if (!inContinuation()) {
            callers.callbacks().awaitReturned();
            continuations.callbacks().awaitReturned();
            results.awaitReturned();
        }
    }

    private boolean inContinuation() {
        return results.ownsCurrentThread()
                || callers.callbacks().ownsCurrentThread()
                || continuations.callbacks().ownsCurrentThread();
    }

    private CompletableFuture<Receipt> send(EncodedTask task, @Nullable Runnable admit, Delivery delivery) {
        dispatcher.send(task.topic(), admit, task::outgoing, delivery);
        return delivery.future;
    }

    private static String wayOut(Exception error) {
        if (error instanceof TimeoutException) {
            return "; Kafka may or may not have it, so publish it again once the cluster is back";
        }
        if (error instanceof RecordTooLargeException) {
            return "; raise the topic's max.message.bytes or the client's max.request.size";
        }
        return KafkaErrors.causedBy(error, AuthorizationException.class) ? "; this user needs Write on the topic" : "";
    }

    /** One task from its sending to its future's completion. Holds no payload. */
    private final class Delivery implements Callback, Runnable {
        final CompletableFuture<Receipt> future = new CompletableFuture<>();
        final boolean fromContinuation = inContinuation();
        final Lane lane = fromContinuation ? continuations : callers;
        final String id;
        final String queue;
        final int bytes;
        final @Nullable TaskStatus queued;

        // Written by the I/O thread before it hands over to the callback thread.
        private @Nullable RecordMetadata stored;
        private @Nullable Exception error;

        Delivery(EncodedTask task) {
            id = task.id();
            queue = task.queue();
            queued = task.queued();
            // A task larger than the buffer goes alone.
            bytes = (int) Math.min(task.bytes() + BOOKKEEPING_BYTES, capacity);
        }

        @Override
        public void onCompletion(@Nullable RecordMetadata stored, @Nullable Exception error) {
            this.stored = stored;
            this.error = error;
            if (error == null && queued != null) {
                report(queued);
            } else {
                handOver();
            }
        }

        /** Only a task that Kafka has is reported as queued. Its worker's reports may come first, and then stand. */
        private void report(TaskStatus status) {
            String topic = Fleet.of(queue).statusTopic();
            dispatcher.send(topic, null, () -> StatusRecords.write(topic, status), (written, failure) -> {
                if (failure != null) {
                    queues.forget(queue);
                    LOG.warn(
                            "task {} is published, but has no status until it runs: cannot write to topic {}: {}",
                            Text.line(id),
                            topic,
                            KafkaErrors.describe(failure));
                }
                handOver();
            });
        }

        private void handOver() {
            if (fromContinuation) {
                lane.room().release(bytes);
            }
            lane.callbacks().execute(this);
        }

        @Override
        public void run() {
            if (!fromContinuation) {
                lane.room().release(bytes);
            }
            if (error != null) {
                fail(error);
            } else if (stored != null) {
                metrics.acknowledged(queue);
                future.complete(new Receipt(id, queue, stored.partition(), stored.offset()));
            }
        }

        private void fail(Exception cause) {
            metrics.failed(queue);
            if (cause instanceof InvalidTaskException) {
                future.completeExceptionally(cause);
                return;
            }
            if (cause instanceof RecordTooLargeException
                    || KafkaErrors.causedBy(cause, UnknownTopicOrPartitionException.class)) {
                queues.forget(queue);
            }
            String problem = cause instanceof SluiceException
                    ? cause.getMessage()
                    : KafkaErrors.describe(cause).replaceFirst("\\.$", "") + wayOut(cause);
            future.completeExceptionally(new SluiceException(
                    "cannot publish task " + Text.line(id) + " to " + queue + ": " + problem, cause));
        }
    }
}
