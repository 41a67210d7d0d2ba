package dev.sluice.acceptance.chaos;

import static dev.sluice.acceptance.processes.WorkerProcesses.eventually;

import dev.sluice.acceptance.processes.Child;
import dev.sluice.acceptance.processes.Journal;
import dev.sluice.common.KafkaConnection;
import dev.sluice.consumer.Worker;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** One place in the fleet, filled by one worker process after another. Faults on it take turns. */
final class Seat implements AutoCloseable {
    /** Kafka's clients wait up to a second before they connect again, and must then find their coordinator. */
    private static final long RECONNECT_MILLIS = 2_000;

    /** @param released the class path of an earlier release, or empty if all workers are of this one */
    record Surroundings(KafkaConnection kafka, Network network, Path directory, Chronicle chronicle, String released) {}

    /** One worker process. */
    record Life(String name, Path journal, Child process) {}

    private final int number;
    private final Surroundings around;
    private final Chronicle chronicle;
    private final List<Life> lives = new CopyOnWriteArrayList<>();

    private Life now;

    Seat(int number, Surroundings around) {
        this.number = number;
        this.around = around;
        this.chronicle = around.chronicle();
    }

    /** Returns once the worker has started, which is before it has joined its group. */
    synchronized void start() {
        boolean released = isReleased();
        String name = (released ? "released-" : "worker-") + number + "." + lives.size();
        Path journal = around.directory().resolve(name + ".journal");
        var command = Child.java(
                (released ? around.released() + File.pathSeparator : "") + System.getProperty("java.class.path"),
                List.of(
                        "-Xmx128m",
                        "-Dorg.slf4j.simpleLogger.log.org.apache.kafka=error",
                        "-Dorg.slf4j.simpleLogger.log.dev.sluice.consumer.tasks=off"),
                ChaosWorker.class.getName(),
                around.kafka().bootstrapServers(),
                journal.toString(),
                name);
        chronicle.born(name, journal);
        Child process = Child.start(command, around.directory().resolve(name + ".log"));
        now = new Life(name, journal, process);
        lives.add(now);
        eventually().until(() -> journal.toFile().length() > 0 || !process.isAlive());
        if (released && !process.isAlive() && process.output().contains("cannot reach Kafka")) {
            // It gives up on a busy machine or a lost broker within 5 s, and a supervisor would start it again.
            chronicle.stopped(name);
            start();
            return;
        }
        checkAlive();
        String ours =
                Worker.class.getProtectionDomain().getCodeSource().getLocation().toString();
        if (released && process.output().lines().anyMatch(ours::equals)) {
            throw new AssertionError("there is no worker on the class path " + around.released());
        }
    }

    /** Returns once the worker has started a task since this call. */
    synchronized void awaitWork() {
        long since = System.nanoTime();
        eventually()
                .alias(now.name() + " gets back to work")
                .pollInterval(Duration.ofMillis(250))
                .until(() -> {
                    checkAlive();
                    return Journal.read(now.journal()).stream()
                            .anyMatch(entry -> entry.step() == Journal.Step.STARTED && entry.nanos() > since);
                });
    }

    synchronized void kill(Duration downtime) throws InterruptedException {
        checkAlive();
        now.process().kill();
        chronicle.killed(now.name());
        Thread.sleep(downtime.toMillis());
        start();
    }

    /** As when a grace period is too short. */
    synchronized void killWhileDraining(Duration grace) throws InterruptedException {
        Life leaving = askToStop();
        Thread.sleep(grace.toMillis());
        if (leaving.process().isAlive()) {
            leaving.process().kill();
            chronicle.killed(leaving.name());
        } else {
            awaitEnd(leaving);
        }
        start();
    }

    synchronized void freeze(Duration time) throws InterruptedException {
        checkAlive();
        chronicle.frozen(now.name());
        now.process().freeze();
        Thread.sleep(time.toMillis());
        now.process().thaw();
        chronicle.thawed(now.name());
    }

    /** @param how what the network is to do to the worker of this name */
    synchronized void disconnect(Consumer<String> how, Duration time) throws InterruptedException {
        checkAlive();
        eventually()
                .alias(now.name() + " uses the relays")
                .until(() -> around.network().connections(now.name()) > 0);
        chronicle.frozen(now.name());
        how.accept(now.name());
        Thread.sleep(time.toMillis());
        around.network().mend(now.name());
        Thread.sleep(RECONNECT_MILLIS);
        chronicle.thawed(now.name());
    }

    /** For a seat that is otherwise empty. */
    synchronized void visit(Duration time) throws InterruptedException {
        start();
        Thread.sleep(time.toMillis());
        stop();
    }

    /** Starts the next worker while the last one drains, and returns that one for {@link #awaitEnd}. */
    synchronized Life replace() {
        Life leaving = askToStop();
        start();
        return leaving;
    }

    synchronized void stop() {
        awaitEnd(askToStop());
    }

    void awaitEnd(Life leaving) {
        int status = leaving.process().awaitExit();
        chronicle.stopped(leaving.name());
        if (status != Child.ENDED_BY_SIGTERM) {
            throw new AssertionError(leaving.name() + " answered SIGTERM with status " + status + ":\n"
                    + leaving.process().output());
        }
    }

    @Override
    public void close() {
        lives.forEach(life -> life.process().kill());
    }

    /** Seat 0 is never upgraded and seat 1 already is. The others go back and forth. */
    private boolean isReleased() {
        return !around.released().isEmpty() && (number == 0 || (number > 1 && lives.size() % 2 == 0));
    }

    private Life askToStop() {
        checkAlive();
        now.process().askToStop();
        return now;
    }

    private void checkAlive() {
        if (!now.process().isAlive()) {
            throw new AssertionError(
                    now.name() + " ended by itself:\n" + now.process().output());
        }
    }
}
