package dev.sluice.bench.features;

import static dev.sluice.bench.features.Lab.PAYLOAD;
import static dev.sluice.bench.features.Lab.millisSince;
import static dev.sluice.bench.features.Lab.quantile;
import static dev.sluice.bench.features.Lab.until;

import dev.sluice.common.TaskType;
import dev.sluice.consumer.Verdict;
import dev.sluice.consumer.Worker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;

/** Priorities, rate limits, pauses, batches and circuit breakers, each on a fleet of two. */
public final class Flow {
    private static final int MILLION = 1_000_000;

    private Flow() {}

    public static void priority(Lab lab) throws InterruptedException {
        var urgent = TaskType.bytes("urgent", null);
        lab.publish(MILLION, i -> lab.type.task(PAYLOAD).key("k" + i));
        AtomicInteger started = new AtomicInteger();
        lab.startTwo(n -> lab.worker()
                .queue(urgent.queue(), queue -> queue.priority(1))
                .handle(lab.type, (payload, task) -> Thread.sleep(50))
                .handle(urgent, (payload, task) -> started.incrementAndGet()));
        List<Double> millis = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            int sent = i + 1;
            long began = System.nanoTime();
            lab.publisher.publish(urgent.task(PAYLOAD)).join();
            until(() -> started.get() == sent);
            millis.add(millisSince(began));
        }
        lab.report("urgent task behind a million of 50 ms, publish to start, p50", quantile(millis, 0.5), "ms");
        lab.report("the same, p99", quantile(millis, 0.99), "ms");
    }

    public static void rate(Lab lab) throws InterruptedException {
        AtomicInteger started = new AtomicInteger();
        IntFunction<Worker.Builder> limited = n -> lab.worker()
                .queue(lab.fleet.queue(), queue -> queue.rate(200))
                .handle(lab.type, (payload, task) -> started.incrementAndGet());
        List<Worker> first = lab.startTwo(limited);
        lab.publish(20_000, i -> lab.type.task(PAYLOAD).key("one partition"));
        until(() -> started.get() > 200);
        rateOver(lab, "limit 200, all the backlog on one partition", started, () -> {});
        lab.publish(50_000, i -> lab.type.task(PAYLOAD).key("k" + i));
        rateOver(lab, "as it spreads to every partition", started, () -> {});
        rateOver(lab, "as a third worker joins", started, () -> lab.start(limited.apply(2)));
        rateOver(lab, "as one leaves", started, first.get(0)::close);
    }

    private static void rateOver(Lab lab, String phase, AtomicInteger started, Runnable change)
            throws InterruptedException {
        int before = started.get();
        long began = System.nanoTime();
        change.run();
        Thread.sleep(5_000);
        lab.report(phase, (started.get() - before) / millisSince(began) * 1_000, "tasks/s");
    }

    public static void pause(Lab lab) throws InterruptedException {
        lab.publish(100_000, i -> lab.type.task(PAYLOAD).key("k" + i));
        AtomicLong lastStart = new AtomicLong();
        lab.startTwo(n -> lab.worker().handle(lab.type, (payload, task) -> {
            lastStart.set(System.nanoTime());
            Thread.sleep(20);
        }));
        List<Double> millis = new ArrayList<>();
        for (int i = 0; i < 5; i++) {
            long paused = System.nanoTime();
            lab.admin.pause(lab.fleet, null);
            until(() -> millisSince(lastStart.get()) > 500);
            millis.add((lastStart.get() - paused) / 1e6);
            long resumed = System.nanoTime();
            lab.admin.resume(lab.fleet, null);
            until(() -> lastStart.get() - resumed > 0);
            millis.add(millisSince(resumed));
        }
        lab.report("from a pause or resume to its effect, slowest of 10", quantile(millis, 1), "ms");
    }

    public static void batch(Lab lab) throws InterruptedException {
        lab.publish(MILLION, i -> lab.type.task(PAYLOAD).key("k" + i % 100_000));
        AtomicInteger done = new AtomicInteger();
        AtomicInteger batches = new AtomicInteger();
        long began = System.nanoTime();
        lab.start(lab.worker().concurrency(8).handleBatch(lab.type, 500, Duration.ofMillis(20), batch -> {
            Thread.sleep(10);
            batches.incrementAndGet();
            done.addAndGet(batch.size());
        }));
        until(() -> done.get() == MILLION);
        lab.report("batches of up to 500 that take 10 ms, 8 slots", MILLION / millisSince(began) * 1_000, "tasks/s");
        lab.report("mean size", (double) MILLION / batches.get(), "tasks");
    }

    public static void outage(Lab lab) throws InterruptedException {
        int tasks = 50_000;
        AtomicBoolean down = new AtomicBoolean(true);
        AtomicInteger failed = new AtomicInteger();
        AtomicInteger done = new AtomicInteger();
        lab.publish(tasks, i -> lab.type.task(PAYLOAD).key("k" + i % 5_000));
        lab.startTwo(n -> lab.worker()
                .everyType(type -> type.circuitBreaker(Duration.ofSeconds(5)))
                .handle(lab.type, (payload, task) -> {
                    if (down.get()) {
                        failed.incrementAndGet();
                        throw Verdict.retry("down");
                    }
                    done.incrementAndGet();
                }));
        Thread.sleep(Duration.ofMinutes(10).toMillis());
        long dead = lab.admin.status(lab.fleet).dead();
        down.set(false);
        long back = System.nanoTime();
        until(() -> done.get() + dead == tasks);
        lab.report("dead letters of 50,000 tasks in a ten-minute outage", (double) dead, "tasks");
        lab.report("calls to the dependency meanwhile", failed.get(), "calls");
        lab.report("from its return until all have run", millisSince(back), "ms");
    }
}
