package dev.sluice.consumer.internal.wiring;

import dev.sluice.common.Fleet;
import dev.sluice.common.SluiceException;
import dev.sluice.common.internal.client.Clients;
import dev.sluice.common.internal.client.KafkaErrors;
import dev.sluice.common.internal.client.WorkerId;
import dev.sluice.common.internal.topics.Topics;
import dev.sluice.consumer.Health;
import dev.sluice.consumer.Worker;
import dev.sluice.consumer.internal.delay.DelayMover;
import dev.sluice.consumer.internal.engine.Engine;
import dev.sluice.consumer.internal.fetch.ClientSettings;
import dev.sluice.consumer.internal.fetch.QueueLink;
import dev.sluice.consumer.internal.fetch.Shared;
import dev.sluice.consumer.internal.observe.Problems;
import dev.sluice.consumer.internal.process.ChildJvms;
import dev.sluice.consumer.internal.threads.Clock;
import dev.sluice.consumer.internal.threads.Supervisor;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A worker from start to stop. One thread of its own waits for the word to stop, and then takes it apart. */
public final class RunningWorker implements Worker, Supervisor {
    private static final Logger LOG = LoggerFactory.getLogger(Worker.class);

    private final WorkerPlan plan;
    private final Clock clock = new Clock();
    private final Problems problems = new Problems();
    private final Engine engine;
    private final List<QueueLink> links = new ArrayList<>();
    /** Run last first. */
    private final ArrayDeque<Runnable> closers = new ArrayDeque<>();

    private final Thread hook = new Thread(this::close, "sluice-shutdown");
    private final CountDownLatch stopping = new CountDownLatch(1);
    private final CompletableFuture<Boolean> stopped = new CompletableFuture<>();

    private @Nullable HealthCheck check;
    private volatile boolean draining;
    // Two plain fields, because they must be settable with no memory left.
    private volatile @Nullable String stopReason;
    private volatile @Nullable Throwable abortCause;

    private RunningWorker(WorkerPlan plan) {
        this.plan = plan;
        this.engine = new Engine(plan.concurrency(), clock, this);
    }

    public static Worker start(WorkerPlan plan) {
        RunningWorker worker = new RunningWorker(plan);
        try {
            worker.assemble();
        } catch (RuntimeException | Error e) {
            worker.dismantle();
            throw e;
        }
        Thread keeper = new Thread(worker::stopWhenTold, "sluice-worker");
        keeper.setDaemon(false);
        keeper.start();
        return worker;
    }

    @Override
    public Health health() {
        return Objects.requireNonNull(check).health(failure(), draining, stopped.isDone());
    }

    @Override
    public void awaitTermination() throws InterruptedException {
        try {
            stopped.get();
        } catch (ExecutionException e) {
            throw new IllegalStateException(e);
        }
        SluiceException failure = failure();
        if (failure != null) {
            throw failure;
        }
    }

    @Override
    public void close() {
        stopping.countDown();
        stopped.join();
    }

    @Override
    public void stop(String why) {
        if (stopReason == null) {
            stopReason = why;
        }
        stopping.countDown();
    }

    @Override
    public void abort(Throwable cause) {
        // Halted only echoes an earlier failure, or a stop.
        if (!KafkaErrors.causedBy(cause, Engine.Halted.class) && abortCause == null) {
            abortCause = cause;
        }
        engine.halt();
        stopping.countDown();
    }

    private void assemble() {
        plan.pools().forEach(pool -> closers.push(pool::close));
        closers.push(engine::close);
        Clients clients =
                new Clients(plan.kafka(), WorkerId.forQueues(plan.queues().size()));
        Admin admin = clients.connectAdmin();
        closers.push(() -> admin.close(Duration.ZERO));
        plan.pools().forEach(ChildJvms::start);
        new Topics(clients, admin)
                .ensureFleets(plan.queues().stream().map(queue -> queue.fleet()).toList(), Topics.DEFAULT_PARTITIONS)
                .all();
        Producer<byte[], byte[]> producer = ClientSettings.forwarder(clients);
        closers.push(() -> producer.close(Duration.ZERO));

        MeterRegistry metrics = Objects.requireNonNullElseGet(plan.metrics(), CompositeMeterRegistry::new);
        Shared shared =
                new Shared(clients, admin, producer, engine, clock, problems, metrics, this, plan.drainTimeout());
        Map<Fleet, QueueLink> linkOf = new HashMap<>();
        for (WorkerPlan.Queue queue : plan.queues()) {
            QueueLink link = queue.link(shared);
            linkOf.put(queue.fleet(), link);
            links.add(link);
            closers.push(link::close);
        }
        var delays = new DelayMover(
                clients,
                admin,
                producer,
                clock,
                problems,
                metrics,
                this,
                linkOf.keySet(),
                fleet -> Objects.requireNonNull(linkOf.get(fleet)).isLeased());
        closers.push(delays::close);
        delays.start();
        engine.start();
        Watchdog watchdog = new Watchdog(shared, links, plan.concurrency());
        check = new HealthCheck(shared, links, plan.concurrency(), watchdog);
        watchdog.start();
        closers.push(watchdog::stop);
        if (plan.metrics() != null) {
            closers.push(new Gauges(shared, links, this)::close);
        }
        // Last, so that every meter exists before the first task.
        links.forEach(link -> link.start(delays));
        if (plan.shutdownHook()) {
            Runtime.getRuntime().addShutdownHook(hook);
        }
    }

    private void stopWhenTold() {
        try {
            stopping.await();
            plan.pools().forEach(ChildJvms::stopping);
            links.forEach(QueueLink::drain);
            draining = true;
            for (QueueLink link : links) {
                link.awaitDrained();
            }
        } catch (InterruptedException | RuntimeException | Error e) {
            abort(e);
        } finally {
            try {
                dismantle();
                logFailure();
            } finally {
                stopped.complete(true);
            }
        }
    }

    private void dismantle() {
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException e) {
            // The JVM is shutting down, and the hook is what is waiting for this.
        }
        while (!closers.isEmpty()) {
            try {
                closers.pop().run();
            } catch (RuntimeException e) {
                LOG.warn("a part of the worker did not close cleanly", e);
            }
        }
    }

    private void logFailure() {
        SluiceException failure = failure();
        if (failure != null) {
            // Kafka's refusals speak for themselves. Anything else is a bug or a lack of memory, and needs its stack.
            LOG.error(failure.getMessage(), abortCause instanceof KafkaException ? null : abortCause);
        }
    }

    private @Nullable SluiceException failure() {
        Throwable cause = abortCause;
        String why = cause != null ? KafkaErrors.describe(cause) : stopReason;
        return why == null ? null : new SluiceException("the worker stopped: " + why, cause);
    }
}
