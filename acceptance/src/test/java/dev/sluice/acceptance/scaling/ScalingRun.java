package dev.sluice.acceptance.scaling;

import static dev.sluice.acceptance.processes.WorkerProcesses.eventually;

import dev.sluice.acceptance.processes.Child;
import dev.sluice.acceptance.processes.Journal;
import dev.sluice.acceptance.processes.Settings;
import dev.sluice.admin.SluiceAdmin;
import dev.sluice.common.Fleet;
import dev.sluice.common.KafkaConnection;
import dev.sluice.producer.Publisher;
import dev.sluice.testkit.EmbeddedBroker;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.LoggerFactory;

/**
 * A fleet of worker processes grows from one, is replaced worker by worker, and shrinks to one again, under long tasks
 * and a stream of quick ones. The broker runs in this process.
 */
final class ScalingRun implements AutoCloseable {
    private static final Duration SPARE_DRAIN = Duration.ofSeconds(30);
    /** So a long task lives through many changes. */
    private static final int CHANGES_PER_LONG_TASK = 24;

    private record Member(String name, Child process, Path journal) {}

    private final Path directory;
    private final Duration longTask;
    private final KafkaConnection kafka;
    private final List<Member> members = new ArrayList<>();
    private final Map<Member, Long> stoppedAt = new HashMap<>();

    private long began = System.nanoTime();

    /** @param kafka for the workers */
    private ScalingRun(Path directory, Duration longTask, KafkaConnection kafka) {
        this.directory = directory;
        this.longTask = longTask;
        this.kafka = kafka;
    }

    /** Takes a directory, a long task's seconds, the most workers and a group protocol. Exits with 0 if all went well. */
    public static void main(String[] args) {
        boolean passed = false;
        Path directory = Path.of(args[0]);
        try (var broker = EmbeddedBroker.builder()
                        .dataDirectory(directory.resolve("broker"))
                        // As often as under the classic protocol. At Kafka's own 5 s, a partition that moves waits
                        // longer than 3 s.
                        .setting("group.consumer.min.heartbeat.interval.ms", 1_000)
                        .setting("group.consumer.heartbeat.interval.ms", 1_000)
                        .start();
                var run = new ScalingRun(
                        directory,
                        Duration.ofSeconds(Long.parseLong(args[1])),
                        broker.connection().with("group.protocol", args[3]))) {
            Findings findings = run.run(broker.connection(), Integer.parseInt(args[2]));
            System.out.println(findings);
            passed = findings.passed();
        } catch (Exception | AssertionError e) {
            LoggerFactory.getLogger(ScalingRun.class).error("the run broke off", e);
        }
        System.exit(passed ? 0 : 1);
    }

    @Override
    public void close() {
        members.forEach(member -> member.process().kill());
    }

    private Findings run(KafkaConnection direct, int most) throws InterruptedException {
        join();
        List<Traffic.Sent> sent;
        try (var admin = SluiceAdmin.connect(direct);
                var publisher = Publisher.connect(direct)) {
            began = System.nanoTime();
            try (var traffic = new Traffic(publisher, longTask)) {
                changeFleet(most);
                traffic.endLongTasks();
                say("waiting for the stopped workers to drain");
                stoppedAt.keySet().forEach(this::awaitEnd);
                sent = traffic.end();
            }
            eventually().atMost(drain()).until(() -> admin.isEmpty(Fleet.of(ScalingWorker.WORK.queue())));
        }
        awaitEnd(stopOldest());
        return Findings.of(
                sent,
                members.stream()
                        .map(member -> new Findings.Life(Journal.read(member.journal()), stoppedAt.get(member)))
                        .toList());
    }

    private void changeFleet(int most) throws InterruptedException {
        for (int size = 1; size < most; size++) {
            pause();
            join();
        }
        for (int replaced = 0; replaced < most; replaced++) {
            pause();
            join();
            stopOldest();
        }
        for (int size = most; size > 1; size--) {
            pause();
            stopOldest();
        }
    }

    /** Returns once the new worker is ready, as a rollout would. */
    private void join() {
        String name = "worker-" + members.size();
        say(name + " starts");
        Path journal = directory.resolve(name + ".journal");
        var command = Child.java(
                List.of("-Xmx128m", "-Dorg.slf4j.simpleLogger.log.org.apache.kafka=warn"),
                ScalingWorker.class,
                Settings.save(kafka.with("client.id", name).settings(), directory),
                journal.toString(),
                drain().toString());
        Child process = Child.start(command, directory.resolve(name + ".log"));
        members.add(new Member(name, process, journal));
        eventually()
                .failFast(name + " ended by itself", () -> !process.isAlive())
                .until(() -> process.output().contains(ScalingWorker.READY));
    }

    private Member stopOldest() {
        Member member = members.get(stoppedAt.size());
        say(member.name() + " gets SIGTERM");
        stoppedAt.put(member, System.nanoTime());
        member.process().askToStop();
        return member;
    }

    private void awaitEnd(Member member) {
        eventually()
                .alias(member.name() + " ends")
                .atMost(drain().plusMinutes(1))
                .until(() -> !member.process().isAlive());
        int status = member.process().awaitExit();
        if (status != Child.ENDED_BY_SIGTERM) {
            throw new AssertionError(member.name() + " ended with status " + status + ":\n"
                    + member.process().output());
        }
    }

    private Duration drain() {
        return longTask.plus(SPARE_DRAIN);
    }

    private void pause() throws InterruptedException {
        Thread.sleep(longTask.toMillis() / CHANGES_PER_LONG_TASK);
    }

    /** With both clocks: logs go by the first, and the findings by the second. */
    private void say(String what) {
        System.err.printf(
                "%tT (%.1f s) %s%n", LocalTime.now(ZoneId.systemDefault()), (System.nanoTime() - began) / 1e9, what);
    }
}
