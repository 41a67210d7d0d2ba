package dev.sluice.bench.features;

import dev.sluice.common.TaskType;
import dev.sluice.consumer.Worker;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;

/** What a worker with nothing to do costs. The figures are of this whole JVM, which has a publisher and an admin too. */
public final class Footprint {
    private static final int QUEUES = 100;

    private Footprint() {}

    public static void idle(Lab lab) throws InterruptedException {
        Worker worker = lab.start(lab.worker().handle(lab.type, (payload, task) -> {}));
        Lab.until(() -> worker.health().ready());
        Thread.sleep(10_000);
        reportCosts(lab, "one idle worker");
    }

    public static void queues(Lab lab) throws InterruptedException {
        List<TaskType<byte[]>> types = IntStream.range(0, QUEUES)
                .mapToObj(n -> TaskType.bytes("queue-" + n, null))
                .toList();
        lab.publisher.publish(types.get(0).task(Lab.PAYLOAD)).join();
        startAndAwaitTask(lab, types, "new").close();
        lab.publisher.publish(types.get(0).task(Lab.PAYLOAD)).join();
        Worker worker = startAndAwaitTask(lab, types, "existing");
        Lab.until(() -> worker.health().ready());
        // Past the first minute, at whose end Micrometer registers the clients' new metrics.
        Thread.sleep(70_000);
        reportCosts(lab, QUEUES + " idle queues");
    }

    private static Worker startAndAwaitTask(Lab lab, List<TaskType<byte[]>> types, String which)
            throws InterruptedException {
        CountDownLatch ran = new CountDownLatch(1);
        Worker.Builder builder = lab.worker();
        types.forEach(type -> builder.handle(type, (payload, task) -> ran.countDown()));
        long began = System.nanoTime();
        Worker worker = lab.start(builder);
        Lab.until(() -> ran.getCount() == 0);
        lab.report("first task with " + QUEUES + " " + which + " queues", Lab.millisSince(began) / 1000, "s");
        return worker;
    }

    /** Over a whole minute, since a worker has chores that come round that often. */
    private static void reportCosts(Lab lab, String what) throws InterruptedException {
        Duration before = cpu();
        Thread.sleep(60_000);
        lab.report("CPU with " + what, cpu().minus(before).toMillis() / 600.0, "% of a core");
        lab.report("threads", ManagementFactory.getThreadMXBean().getThreadCount(), "");
        lab.report("sockets", sockets(), "");
        lab.report("live heap", Lab.liveHeapMb(), "MB");
    }

    private static Duration cpu() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }

    /** As Linux lists them. */
    private static double sockets() {
        File[] open = new File("/proc/self/fd").listFiles();
        return open == null
                ? Double.NaN
                : (double) Arrays.stream(open).filter(Footprint::isSocket).count();
    }

    private static boolean isSocket(File descriptor) {
        try {
            return Files.readSymbolicLink(descriptor.toPath()).toString().startsWith("socket:");
        } catch (IOException closedMeanwhile) {
            return false;
        }
    }
}
