package dev.sluice.producer.internal;

import dev.sluice.common.internal.client.KafkaErrors;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Hands records to Kafka's client, and never waits. The client refuses a record while it has no room, is being replaced
 * or does not know the topic: at first, and whenever it has lost every broker. Those records are held in order, and a
 * thread sends them once it can. Thread-safe.
 */
final class Dispatcher {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(1);
    private static final Duration LONGEST_PAUSE = Duration.ofMillis(100);
    /** How long a broker that is up may say that it lacks the topic, as it does for a new one. */
    private static final Duration PROPAGATION = Duration.ofSeconds(10);

    private record Held(
            @Nullable EncodedTask toAdmit,
            Supplier<ProducerRecord<byte[], byte[]>> record,
            PendingRecord pending,
            long since,
            CountDownLatch gone) {}

    private final Connection connection;
    private final KnownQueues queues;
    private final Map<String, TopicBacklog> backlogs = new ConcurrentHashMap<>();

    Dispatcher(Connection connection, KnownQueues queues) {
        this.connection = connection;
        this.queues = queues;
    }

    /**
     * The record is made at the moment it is sent, and {@code pending} hears of every failure. {@code toAdmit} is
     * admitted first, on another thread.
     */
    void send(
            String topic,
            @Nullable EncodedTask toAdmit,
            Supplier<ProducerRecord<byte[], byte[]>> record,
            PendingRecord pending) {
        TopicBacklog backlog = backlogs.get(topic);
        if (backlog == null) {
            backlog = backlogs.computeIfAbsent(topic, TopicBacklog::new);
        }
        // Read before the question: the failures in an earlier client are known before a later one is here.
        ProducerClient direct = backlog.direct;
        if (direct == null
                || toAdmit != null
                || pending.reasonNotToSend() != null
                || direct.offer(record.get(), pending) != null) {
            backlog.hold(new Held(toAdmit, record, pending, System.nanoTime(), new CountDownLatch(1)));
        }
    }

    /** Waits until every record given so far has heard how it ended. */
    void flush() throws InterruptedException {
        for (TopicBacklog backlog : backlogs.values()) {
            backlog.awaitHeld();
        }
        connection.flush();
    }

    /** One topic's held records. The head stays until it has been sent, so that nothing overtakes it. */
    private final class TopicBacklog {
        final String topic;
        final Deque<Held> held = new ArrayDeque<>();
        /** Where records may go without being held. Null while any is. */
        volatile @Nullable ProducerClient direct;

        // Owned by the backlog's thread.
        /** The latest client that was found ready for the topic. */
        @Nullable
        ProducerClient ready;
        /** Why the last try failed, unless one has succeeded since. */
        @Nullable
        Exception trouble;

        TopicBacklog(String topic) {
            this.topic = topic;
        }

        synchronized void hold(Held record) {
            direct = null;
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
            direct = held.isEmpty() ? ready : null;
            return held.peek();
        }

        /** Returns whether the record was sent or has failed. */
        private boolean settle(Held head) {
            if (failsWithItsKey(head)) {
                return true;
            }
            // Each try in an outage can be slow, so a record whose time is up gets none.
            if (trouble == null || !hasWaited(head, connection.timeout())) {
                trouble = attempt(head);
            }
            if (trouble == null || failsWithItsKey(head)) {
                return true;
            }
            if (!hasWaited(head, patienceFor(trouble))) {
                return false;
            }
            head.pending().onCompletion(null, trouble);
            if (!isOutage(trouble)) {
                // It says nothing about the next record.
                trouble = null;
            }
            return true;
        }

        private boolean failsWithItsKey(Held head) {
            Exception reason = head.pending().reasonNotToSend();
            if (reason != null) {
                head.pending().onCompletion(null, reason);
            }
            return reason != null;
        }

        /** Returns why not, unless the record was sent or has failed. */
        private @Nullable Exception attempt(Held head) {
            try {
                boolean safeToFollow = head.toAdmit() == null || queues.admit(head.toAdmit());
                ProducerClient client = readyClient(head.pending().queue());
                // Again, since the last client's records fail during the wait for this one.
                if (failsWithItsKey(head)) {
                    return null;
                }
                return safeToFollow ? client.offer(head.record().get(), head.pending()) : sendAlone(client, head);
            } catch (RuntimeException e) {
                return e;
            }
        }

        private ProducerClient readyClient(String queue) {
            ProducerClient client = connection.clientFor(topic);
            if (ready != null && ready != client) {
                // The last client may have been stuck on a lowered limit, or the leaders may be just starting.
                queues.refresh(queue);
            }
            ready = client;
            return client;
        }

        private @Nullable Exception sendAlone(ProducerClient client, Held head) {
            Awaited awaited = new Awaited(head.pending(), new CompletableFuture<>());
            Exception refusal = client.offer(head.record().get(), awaited);
            if (refusal == null) {
                awaited.ended().join();
            }
            return refusal;
        }
    }

    private record Awaited(PendingRecord pending, CompletableFuture<Boolean> ended) implements PendingRecord {
        @Override
        public String queue() {
            return pending.queue();
        }

        @Override
        public long number() {
            return pending.number();
        }

        @Override
        public @Nullable Exception reasonNotToSend() {
            return pending.reasonNotToSend();
        }

        @Override
        public void onCompletion(@Nullable RecordMetadata stored, @Nullable Exception error) {
            pending.onCompletion(stored, error);
            ended.complete(true);
        }
    }

    private Duration patienceFor(Exception error) {
        if (!isOutage(error)) {
            return Duration.ZERO;
        }
        Throwable answer = error instanceof TimeoutException ? error.getCause() : null;
        if (!(answer instanceof ApiException)) {
            return connection.timeout();
        }
        return answer instanceof RetriableException ? PROPAGATION : Duration.ZERO;
    }

    private static boolean isOutage(Exception error) {
        return KafkaErrors.causedBy(error, TimeoutException.class);
    }

    private static boolean hasWaited(Held record, Duration limit) {
        return System.nanoTime() - record.since() >= limit.toNanos();
    }
}
