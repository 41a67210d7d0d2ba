package dev.sluice.producer;

import dev.sluice.common.SluiceException;
import dev.sluice.common.client.KafkaErrors;
import dev.sluice.common.text.Text;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** The bounded buffer of tasks on their way to Kafka. Thread-safe. */
final class Outbox {
    /** Roughly what a task's future and callback take on the heap. */
    private static final int BOOKKEEPING_BYTES = 256;

    private final Producer<byte[], byte[]> producer;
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

    private record Lane(Semaphore room, Callbacks callbacks) {
        Lane(int bytes) {
            // Fair, so that small tasks cannot starve a large one.
            this(new Semaphore(bytes, true), new Callbacks());
        }
    }

    Outbox(Producer<byte[], byte[]> producer, Queues queues, PublisherMetrics metrics, int capacity) {
        this.producer = producer;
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
        return send(task, delivery);
    }

    CompletableFuture<Receipt> offer(EncodedTask task) {
        Delivery delivery = new Delivery(task);
        if (!delivery.lane.room().tryAcquire(delivery.bytes)) {
            metrics.refused(delivery.queue);
            throw new BufferFullException(capacity);
        }
        return send(task, delivery);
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
        }
    }

    private boolean inContinuation() {
        return callers.callbacks().ownsCurrentThread()
                || continuations.callbacks().ownsCurrentThread();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The delivery is the callback.
    private CompletableFuture<Receipt> send(EncodedTask task, Delivery delivery) {
        try {
            producer.send(task.record(), delivery);
        } catch (KafkaException | IllegalStateException e) {
            // Kafka calls back only for what it does not throw.
            delivery.onCompletion(null, e);
        }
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

        // Written by the I/O thread before it hands over to the callback thread.
        private @Nullable RecordMetadata stored;
        private @Nullable Exception error;

        Delivery(EncodedTask task) {
            id = task.id();
            queue = task.record().topic();
            // A task larger than the buffer goes alone.
            bytes = (int) Math.min(task.bytes() + BOOKKEEPING_BYTES, capacity);
        }

        @Override
        public void onCompletion(@Nullable RecordMetadata stored, @Nullable Exception error) {
            this.stored = stored;
            this.error = error;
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
            if (cause instanceof RecordTooLargeException
                    || KafkaErrors.causedBy(cause, UnknownTopicOrPartitionException.class)) {
                queues.forget(queue);
            }
            String problem = KafkaErrors.describe(cause).replaceFirst("\\.$", "");
            future.completeExceptionally(new SluiceException(
                    "cannot publish task " + Text.line(id) + " to " + queue + ": " + problem + wayOut(cause), cause));
        }
    }
}
