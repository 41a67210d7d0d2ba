package dev.sluice.testkit.internal.memory;

import dev.sluice.common.Fleet;
import dev.sluice.common.TaskStatus;
import dev.sluice.common.internal.wire.Envelope;
import dev.sluice.consumer.internal.control.Controls;
import dev.sluice.consumer.internal.engine.Delivery;
import dev.sluice.consumer.internal.engine.Destinations;
import dev.sluice.consumer.internal.engine.Engine;
import dev.sluice.consumer.internal.engine.Router;
import dev.sluice.consumer.internal.schedule.Checkpoints;
import dev.sluice.consumer.internal.schedule.Limits;
import dev.sluice.consumer.internal.schedule.Log;
import dev.sluice.consumer.internal.schedule.Partition;
import dev.sluice.consumer.internal.schedule.QueueState;
import dev.sluice.consumer.internal.schedule.Signals;
import dev.sluice.consumer.internal.wiring.WorkerPlan;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.jspecify.annotations.Nullable;

/** One queue's topics, with one partition that the worker owns for good and reads at once. Thread-safe. */
public final class MemoryFleet implements Destinations {
    /** So large that no key is ever parked, which would need the log to be read again. */
    private static final Limits UNBOUNDED = new Limits(Integer.MAX_VALUE, 1L << 50, Integer.MAX_VALUE);

    private final Fleet fleet;
    private final Engine engine;
    private final FakeClock clock;
    private final Router router;
    private final Partition partition;
    private final AtomicLong delayed = new AtomicLong();
    private final Queue<ConsumerRecord<byte[], byte[]>> dead = new ConcurrentLinkedQueue<>();

    public MemoryFleet(WorkerPlan.Queue plan, Engine engine, FakeClock clock, MeterRegistry metrics) {
        this.fleet = plan.fleet();
        this.engine = engine;
        this.clock = clock;
        router = plan.inProcess().router(engine, clock, metrics, this, new Controls());
        partition = engine.call(core -> {
            QueueState queue = core.addQueue(UNBOUNDED, router.orderingFingerprint(), Signals.UNHEARD);
            queue.rank(plan.flow().priority(), plan.flow().weight());
            queue.lease(Long.MAX_VALUE);
            var empty = Checkpoints.startingAt(Checkpoints.from(1, 0), Checkpoints.from(2, 0));
            return core.assign(queue, 0, empty, clock.millis(), clock.wallOffset());
        });
    }

    public void publish(byte @Nullable [] key, byte @Nullable [] value, List<Header> headers, @Nullable Instant due) {
        if (due == null) {
            append(Log.QUEUE, key, value, headers);
        } else {
            at(due, () -> append(Log.QUEUE, key, value, headers));
        }
    }

    /** Acknowledges a commit if a task waits for one, and returns whether one did. */
    public boolean commit() {
        return engine.call(core -> {
            boolean needed = partition.needsCommit();
            core.committed(partition, partition.version());
            return needed;
        });
    }

    public long unfinished() {
        return delayed.get() + engine.inspect(core -> partition.unfinished());
    }

    public List<ConsumerRecord<byte[], byte[]>> deadLetters() {
        return new ArrayList<>(dead);
    }

    public int redrive(Predicate<String> id) {
        int redriven = 0;
        for (var letter : deadLetters()) {
            if (id.test(Envelope.idOf(letter)) && dead.remove(letter)) {
                append(
                        Log.READY,
                        letter.key(),
                        letter.value(),
                        Envelope.ofForwarded(letter).toRedrive());
                redriven++;
            }
        }
        return redriven;
    }

    @Override
    public CompletableFuture<?> delay(Delivery task, List<Header> headers, Instant due) {
        at(due, () -> append(Log.READY, task.record().key(), task.record().value(), headers));
        return CompletableFuture.completedFuture(true);
    }

    @Override
    public CompletableFuture<?> deadLetter(Delivery task, List<Header> headers) {
        dead.add(record(
                fleet.deadLetterTopic(), 0, task.record().key(), task.record().value(), headers));
        return CompletableFuture.completedFuture(true);
    }

    @Override
    public CompletableFuture<?> report(Delivery task, TaskStatus status) {
        return CompletableFuture.completedFuture(true);
    }

    private void at(Instant due, Runnable arrive) {
        delayed.incrementAndGet();
        clock.after(Duration.between(clock.instant(), due), () -> {
            arrive.run();
            delayed.decrementAndGet();
        });
    }

    private void append(Log log, byte @Nullable [] key, byte @Nullable [] value, List<Header> headers) {
        engine.run(core -> {
            long offset = partition.high(log);
            var record = record(log == Log.QUEUE ? fleet.queue() : fleet.readyTopic(), offset, key, value, headers);
            partition.read(log, router.deliver(log, List.of(record)), offset + 1, 0, clock.millis());
        });
    }

    private ConsumerRecord<byte[], byte[]> record(
            String topic, long offset, byte @Nullable [] key, byte @Nullable [] value, List<Header> headers) {
        return new ConsumerRecord<>(
                topic,
                0,
                offset,
                clock.instant().toEpochMilli(),
                TimestampType.CREATE_TIME,
                key == null ? -1 : key.length,
                value == null ? -1 : value.length,
                key,
                value,
                new RecordHeaders(headers),
                Optional.empty());
    }
}
