package dev.sluice.producer;

import dev.sluice.common.internal.client.KafkaErrors;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Hands records to a producer that has {@code max.block.ms=0}, and never waits. Such a producer refuses a record while
 * it has no room or does not know the topic: at first, and whenever it has lost every broker. Those records are held
 * in order, and a thread sends them once it can. Thread-safe.
 */
final class Dispatcher {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(1);
    private static final Duration LONGEST_PAUSE = Duration.ofMillis(100);
    /** How long a broker that is up may say that it lacks the topic, as it does for a new one. */
    private static final Duration PROPAGATION = Duration.ofSeconds(10);

    private record Held(
            @Nullable Runnable prepare,
            Supplier<ProducerRecord<byte[], byte[]>> record,
            Callback callback,
            long since,
            CountDownLatch gone) {}

    private final Producer<byte[], byte[]> producer;
    private final Duration patience;
    private final Map<String, Line> lines = new ConcurrentHashMap<>();

    Dispatcher(Producer<byte[], byte[]> producer, Duration patience) {
        this.producer = producer;
        this.patience = patience;
    }

    /**
     * The record is made at the moment it is sent, and the callback hears of every failure. {@code prepare} may block,
     * and runs first on another thread.
     */
    void send(
            String topic,
            @Nullable Runnable prepare,
            Supplier<ProducerRecord<byte[], byte[]>> record,
            Callback callback) {
        Line line = lines.get(topic);
        if (line == null) {
            line = lines.computeIfAbsent(topic, Line::new);
        }
        if (prepare != null || !line.clear || offer(record.get(), callback) != null) {
            line.hold(new Held(prepare, record, callback, System.nanoTime(), new CountDownLatch(1)));
        }
    }

    /** Waits until the callback of every record given so far has returned. */
    void flush() throws InterruptedException {
        for (Line line : lines.values()) {
            line.awaitHeld();
        }
        producer.flush();
    }

    /** Returns why not, if the producer refuses the record for now. The callback then hears nothing. */
    private @Nullable Exception offer(ProducerRecord<byte[], byte[]> record, Callback callback) {
        Offer offer = new Offer(callback);
        try {
            var unused = producer.send(record, offer);
        } catch (RuntimeException e) {
            // Kafka may or may not call back for what it throws.
            offer.onCompletion(null, e);
        }
        offer.sending = null;
        return offer.refusal;
    }

    /** A refusal comes from within {@code send}, which tells it from a record that timed out on its way. */
    private static final class Offer implements Callback {
        final AtomicBoolean answered = new AtomicBoolean();
        final Callback callback;

        @Nullable
        Thread sending = Thread.currentThread();

        @Nullable
        Exception refusal;

        Offer(Callback callback) {
            this.callback = callback;
        }

        @Override
        public void onCompletion(@Nullable RecordMetadata stored, @Nullable Exception error) {
            if (error instanceof TimeoutException && Thread.currentThread() == sending) {
                refusal = error;
            } else if (!answered.getAndSet(true)) {
                callback.onCompletion(stored, error);
            }
        }
    }

    /** One topic's held records. The head stays until it has been sent, so that nothing overtakes it. */
    private final class Line {
        final String topic;
        final Deque<Held> held = new ArrayDeque<>();
        volatile boolean clear;
        /** Why the last try failed, unless one has succeeded since. Owned by the line's thread. */
        @Nullable
        Exception trouble;

        Line(String topic) {
            this.topic = topic;
        }

        synchronized void hold(Held record) {
            clear = false;
            held.add(record);
            if (held.size() == 1) {
                Thread thread = new Thread(() -> drain(record), "sluice-publisher-" + topic);
                thread.setDaemon(true);
                thread.start();
            }
        }

        void awaitHeld() throws InterruptedException {
            Held last;
            synchronized (this) {
                last = held.peekLast();
            }
            if (last != null) {
                last.gone().await();
            }
        }

        private void drain(Held first) {
            for (Held head = first; head != null; head = next()) {
                long pause = FIRST_PAUSE.toNanos();
                while (!settle(head)) {
                    LockSupport.parkNanos(pause);
                    pause = Math.min(2 * pause, LONGEST_PAUSE.toNanos());
                }
            }
        }

        private synchronized @Nullable Held next() {
            held.remove().gone().countDown();
            clear = held.isEmpty();
            return held.peek();
        }

        /** Returns whether the record was sent or has failed. */
        private boolean settle(Held head) {
            // Each try in an outage can be slow, so a record whose time is up gets none.
            if (trouble == null || !hasWaited(head, patience)) {
                trouble = attempt(head);
            }
            if (trouble != null && hasWaited(head, patienceFor(trouble))) {
                head.callback().onCompletion(null, trouble);
                return true;
            }
            return trouble == null;
        }

        private @Nullable Exception attempt(Held head) {
            try {
                if (head.prepare() != null) {
                    head.prepare().run();
                }
                // Unlike a refused send, this is not counted among the client's errors.
                producer.partitionsFor(topic);
                return offer(head.record().get(), head.callback());
            } catch (RuntimeException e) {
                return e;
            }
        }
    }

    private Duration patienceFor(Exception error) {
        if (!KafkaErrors.causedBy(error, TimeoutException.class)) {
            return Duration.ZERO;
        }
        Throwable answer = error instanceof TimeoutException ? error.getCause() : null;
        if (!(answer instanceof ApiException)) {
            return patience;
        }
        return answer instanceof RetriableException ? PROPAGATION : Duration.ZERO;
    }

    private static boolean hasWaited(Held record, Duration limit) {
        return System.nanoTime() - record.since() >= limit.toNanos();
    }
}
