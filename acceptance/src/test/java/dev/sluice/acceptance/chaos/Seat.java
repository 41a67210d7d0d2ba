package dev.sluice.acceptance.chaos;

import static dev.sluice.acceptance.processes.WorkerProcesses.eventually;

import dev.sluice.acceptance.processes.Child;
import dev.sluice.acceptance.processes.Journal;
import dev.sluice.common.KafkaConnection;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** One place in the fleet, filled by one worker process after another. Faults on it take turns. */
final class Seat implements AutoCloseable {
    private static final int ENDED_BY_SIGTERM = 143;

    private final int number;
    private final KafkaConnection kafka;
    private final Path directory;
    private final Chronicle chronicle;

    private int lives;
    private String name;
    private Path journal;
    private volatile Child process;

    Seat(int number, KafkaConnection kafka, Path directory, Chronicle chronicle) {
        this.number = number;
        this.kafka = kafka;
        this.directory = directory;
        this.chronicle = chronicle;
    }

    /** Returns once the worker has started, which is before it has joined its group. */
    synchronized void start() {
        name = "worker-" + number + "." + lives++;
        journal = directory.resolve(name + ".journal");
        var command = Child.java(
                List.of(
                        "-Xmx128m",
                        "-Dorg.slf4j.simpleLogger.log.org.apache.kafka=error",
                        "-Dorg.slf4j.simpleLogger.log.dev.sluice.consumer.tasks=off"),
                ChaosWorker.class,
                kafka.bootstrapServers(),
                journal.toString());
        chronicle.born(name, journal);
        process = Child.start(command, directory.resolve(name + ".log"));
        eventually().until(() -> journal.toFile().length() > 0 || !process.isAlive());
        checkAlive();
    }

    /** Returns once the worker has started a task since this call. */
    synchronized void awaitWork() {
        long since = System.nanoTime();
        eventually()
                .alias(name + " gets back to work")
                .pollInterval(Duration.ofMillis(250))
                .until(() -> {
                    checkAlive();
                    return Journal.read(journal).stream()
                            .anyMatch(entry -> entry.step() == Journal.Step.STARTED && entry.nanos() > since);
                });
    }

    synchronized void kill(Duration downtime) throws InterruptedException {
        checkAlive();
        process.kill();
        chronicle.killed(name);
        Thread.sleep(downtime.toMillis());
        start();
    }

    synchronized void freeze(Duration time) throws InterruptedException {
        checkAlive();
        chronicle.frozen(name);
        process.freeze();
        Thread.sleep(time.toMillis());
        process.thaw();
        chronicle.thawed(name);
    }

    synchronized void restart() {
        stop();
        start();
    }

    synchronized void stop() {
        checkAlive();
        int status = process.terminate();
        chronicle.stopped(name);
        if (status != ENDED_BY_SIGTERM) {
            throw new AssertionError(name + " answered SIGTERM with status " + status + ":\n" + process.output());
        }
    }

    @Override
    public void close() {
        if (process != null) {
            process.kill();
        }
    }

    private void checkAlive() {
        if (!process.isAlive()) {
            throw new AssertionError(name + " ended by itself:\n" + process.output());
        }
    }
}
