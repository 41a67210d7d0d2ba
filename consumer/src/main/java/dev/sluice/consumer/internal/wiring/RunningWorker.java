package dev.sluice.consumer.internal.wiring;

import dev.sluice.common.SluiceException;
import dev.sluice.common.internal.client.Clients;
import dev.sluice.common.internal.client.KafkaErrors;
import dev.sluice.common.internal.client.WorkerId;
import dev.sluice.consumer.Health;
import dev.sluice.consumer.Worker;
import dev.sluice.consumer.internal.attempt.TaskLog;
import dev.sluice.consumer.internal.engine.Engine;
import dev.sluice.consumer.internal.engine.WorkerThreads;
import dev.sluice.consumer.internal.observe.Problems;
import dev.sluice.consumer.internal.process.ChildJvms;
import dev.sluice.consumer.internal.threads.Clock;
import dev.sluice.consumer.internal.threads.Supervisor;
import dev.sluice.consumer.internal.threads.Threads;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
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
    private final WorkerThreads threads;
    private final Engine engine;
    /** Run last first. */
    private final ArrayDeque<Runnable> closers = new ArrayDeque<>();

    private final Thread hook = new Thread(this::close, "sluice-shutdown");
    private final CountDownLatch stopping = new CountDownLatch(1);
    private final CompletableFuture<Boolean> stopped = new CompletableFuture<>();

    private @Nullable KafkaLinks links;
    private @Nullable HealthCheck check;
    private volatile boolean draining;
    // Two plain fields, because they must be settable with no memory left.
    private volatile @Nullable String stopReason;
    private volatile @Nullable Throwable abortCause;

    private RunningWorker(WorkerPlan plan) {
        this.plan = plan;
        this.threads = new WorkerThreads(plan.concurrency(), clock, this);
        this.engine = threads.engine();
    }

    public static Worker start(WorkerPlan plan) {
        RunningWorker worker = new RunningWorker(plan);
        try {
            worker.assemble();
        } catch (RuntimeException | Error e) {
            worker.dismantle();
            throw e;
        }
        Thread keeper = Threads.create("sluice-worker", worker::stopWhenTold);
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
        closers.push(threads::close);
        Clients clients =
                new Clients(plan.kafka(), WorkerId.forQueues(plan.queues().size()));
        Admin admin = clients.connectAdmin();
        closers.push(() -> admin.close(Duration.ZERO));
        plan.pools().forEach(ChildJvms::start);
        MeterRegistry metrics = Objects.requireNonNullElseGet(plan.metrics(), CompositeMeterRegistry::new);
        KafkaLinks kafka = new KafkaLinks(plan, clients, admin, clock, problems, metrics, this);
        links = kafka;
        closers.push(kafka::close);
        TaskLog log = new TaskLog();
        plan.queues().forEach(queue -> kafka.link(queue, engine, log));

        threads.start();
        Watchdog watchdog = new Watchdog(engine, kafka.queues, clock, problems, this);
        check = new HealthCheck(engine, problems, kafka.queues, watchdog);
        watchdog.start();
        closers.push(watchdog::stop);
        if (plan.metrics() != null) {
            closers.push(new Gauges(metrics, this, engine, problems, kafka)::close);
        }
        // Last, so that every meter exists before the first task.
        kafka.start();
        if (plan.shutdownHook()) {
            Runtime.getRuntime().addShutdownHook(hook);
        }
    }

    private void stopWhenTold() {
        try {
            stopping.await();
            plan.pools().forEach(ChildJvms::stopping);
            KafkaLinks kafka = Objects.requireNonNull(links);
            kafka.drain();
            draining = true;
            kafka.awaitDrained();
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
