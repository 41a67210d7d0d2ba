package dev.sluice.consumer.internal.fetch;

import dev.sluice.common.SluiceException;
import dev.sluice.common.internal.client.KafkaErrors;
import dev.sluice.consumer.internal.observe.Problems;
import dev.sluice.consumer.internal.threads.Threads;
import io.micrometer.core.instrument.Counter;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * Writes records to one topic, for as long as it takes. It has its own thread, because a send can block, and trouble
 * with one topic must not hold up another.
 */
final class Outbox implements AutoCloseable {
    private static final long RETRY_MILLIS = 1_000;

    private final class Letter {
        final ProducerRecord<byte[], byte[]> record;
        final BooleanSupplier wanted;
        final CompletableFuture<Long> offset = new CompletableFuture<>();
        /** Handed between the outbox's thread and the producer's, never shared. */
        boolean troubled;

        Letter(ProducerRecord<byte[], byte[]> record, BooleanSupplier wanted) {
            this.record = record;
            this.wanted = wanted;
        }

        void leaveTrouble() {
            if (troubled && inTrouble.decrementAndGet() == 0) {
                problem.clear();
            }
        }
    }

    private final Shared shared;
    private final String topic;
    private final Runnable provision;
    private final ScheduledExecutorService thread;
    private final Problems.Source problem;
    private final Counter failures;
    private final AtomicInteger inTrouble = new AtomicInteger();
    /** While the whole topic is in trouble, one record a second finds out whether it still is. */
    private volatile long closedUntil;

    private volatile boolean provisioned;

    /** {@code provision} runs before the first write, and again after each failure. */
    Outbox(Shared shared, String topic, Runnable provision) {
        this.shared = shared;
        this.topic = topic;
        this.provision = provision;
        this.thread = Threads.onDemand("sluice-write-" + topic, 1);
        this.problem = shared.problems().source(Problems.Kind.FORWARD);
        this.failures = Counter.builder("sluice.forward.failures")
                .description("Writes to a fleet's topics that failed and will be tried again")
                .tag("topic", topic)
                .register(shared.metrics());
    }

    /**
     * Completes with the record's offset, or is cancelled once the record is no longer wanted. The record is stamped
     * afresh, because retention goes by timestamps.
     */
    CompletableFuture<Long> send(
            @Nullable Integer partition,
            byte @Nullable [] key,
            byte @Nullable [] value,
            List<Header> headers,
            BooleanSupplier wanted) {
        Letter letter = new Letter(new ProducerRecord<>(topic, partition, key, value, headers), wanted);
        post(letter, 0);
        return letter.offset;
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }

    private void post(Letter letter, long afterMillis) {
        var unused = thread.schedule(() -> attempt(letter), afterMillis, TimeUnit.MILLISECONDS);
    }

    private void attempt(Letter letter) {
        try {
            if (!letter.wanted.getAsBoolean()) {
                letter.leaveTrouble();
                letter.offset.cancel(false);
            } else if (shared.clock().millis() < closedUntil) {
                post(letter, RETRY_MILLIS);
            } else {
                if (!provisioned) {
                    provision.run();
                    provisioned = true;
                }
                var unused = shared.producer().send(letter.record, (written, error) -> {
                    if (error == null) {
                        letter.leaveTrouble();
                        letter.offset.complete(written.offset());
                    } else {
                        failed(letter, error);
                    }
                });
            }
        } catch (SluiceException | KafkaException | IllegalStateException e) {
            failed(letter, e);
        } catch (RuntimeException | Error e) {
            shared.supervisor().abort(e);
        }
    }

    private void failed(Letter letter, Exception error) {
        if (thread.isShutdown()) {
            return;
        }
        if (!letter.troubled) {
            letter.troubled = true;
            inTrouble.incrementAndGet();
        }
        boolean tooLarge = error instanceof RecordTooLargeException || error instanceof RecordBatchTooLargeException;
        if (!tooLarge) {
            closedUntil = shared.clock().millis() + RETRY_MILLIS;
        }
        String fix = tooLarge
                ? "raise the topic's max.message.bytes"
                : KafkaErrors.causedBy(error, AuthorizationException.class)
                        ? "grant this user Write on it"
                        : "check that the brokers are up and that the topic exists (\"sluice create\" makes it)";
        failures.increment();
        problem.report("cannot write to topic " + topic + ": "
                + (error instanceof SluiceException ? error.getMessage() : KafkaErrors.describe(error))
                + "; nothing is lost meanwhile; " + fix);
        provisioned = false;
        post(letter, RETRY_MILLIS);
    }
}
