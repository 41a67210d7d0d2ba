package dev.sluice.bench.features;

import static dev.sluice.bench.features.Lab.PAYLOAD;
import static dev.sluice.bench.features.Lab.liveHeapMb;
import static dev.sluice.bench.features.Lab.millisSince;
import static dev.sluice.bench.features.Lab.quantile;
import static dev.sluice.bench.features.Lab.until;

import dev.sluice.common.Fleet;
import dev.sluice.common.TaskType;
import dev.sluice.consumer.Verdict;
import dev.sluice.consumer.Worker;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** Tasks that wait, in the broker or behind their key. */
public final class Waiting {
    private static final int MILLION = 1_000_000;
    private static final int HEALTHY = 250_000;

    private Waiting() {}

    public static void delay(Lab lab) throws InterruptedException {
        Queue<Double> late = new ConcurrentLinkedQueue<>();
        lab.startTwo(n -> lab.worker().handle(lab.type, (payload, task) -> {
            Instant due = Instant.parse(Objects.requireNonNull(task.header("due")));
            late.add(Duration.between(due, Instant.now()).toNanos() / 1e6);
        }));
        lab.publish(MILLION / 10, i -> lab.type.task(PAYLOAD).delay(Duration.ofDays(30)));
        lab.report("live heap with 100,000 pending", liveHeapMb(), "MB");
        lab.publish(MILLION - MILLION / 10, i -> lab.type.task(PAYLOAD).delay(Duration.ofDays(30)));
        lab.report("live heap with a million pending", liveHeapMb(), "MB");

        Random random = new Random(1);
        lab.publish(2_000, i -> {
            Instant due = Instant.now().plusMillis(1_000 + random.nextInt(11_000));
            return lab.type.task(PAYLOAD).at(due).header("due", due.toString());
        });
        until(() -> late.size() == 2_000);
        lab.report("lateness of 2,000 delays of 1 to 12 s behind those, least", quantile(late, 0), "ms");
        lab.report("the same, p50", quantile(late, 0.5), "ms");
        lab.report("the same, p99", quantile(late, 0.99), "ms");
    }

    public static void parked(Lab lab) throws InterruptedException {
        healthyRate(lab, "warm-up", 0);
        double alone = healthyRate(lab, "alone", 0);
        healthyRate(lab, "short", MILLION / 10);
        lab.report("other keys behind a million, against alone", 100 * healthyRate(lab, "long", MILLION) / alone, "%");
    }

    /** Of 10 ms tasks at concurrency 1,000 on one partition, queued behind the tasks of a key that keeps failing. */
    private static double healthyRate(Lab lab, String queue, int blocked) throws InterruptedException {
        var type = TaskType.bytes(queue, null);
        lab.admin.create(Fleet.of(queue), 1);
        lab.publish(blocked + HEALTHY, i -> type.task(PAYLOAD).key(i < blocked ? "failing" : "k" + i));
        AtomicInteger done = new AtomicInteger();
        AtomicLong began = new AtomicLong();
        Worker worker = lab.start(lab.worker().concurrency(1_000).handle(type, (payload, task) -> {
            began.compareAndSet(0, System.nanoTime());
            if ("failing".equals(task.key())) {
                throw Verdict.retry("down");
            }
            Thread.sleep(10);
            done.incrementAndGet();
        }));
        until(() -> done.get() == HEALTHY);
        double rate = HEALTHY / millisSince(began.get()) * 1_000;
        if (blocked > 0) {
            lab.report("other keys behind " + blocked + " tasks of a failing one", rate, "tasks/s");
            lab.report("live heap then", liveHeapMb(), "MB");
        }
        worker.close();
        return rate;
    }
}
