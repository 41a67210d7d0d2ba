package dev.sluice.bench;

import dev.sluice.bench.fleet.Board;
import dev.sluice.bench.fleet.Member;
import dev.sluice.bench.systems.Setup;
import dev.sluice.bench.trial.Trial;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** Worker processes on one queue. They are numbered as they start, and the oldest leaves first. */
final class Crew implements AutoCloseable {
    private static final int PATIENCE_SECONDS = 60;

    private final Setup setup;
    private final Path file = Files.createTempFile("sluice-bench", ".board");
    private final Board board = new Board(file);
    private final List<Process> started = new ArrayList<>();
    private int oldest;

    /** How many tasks each worker had done by a moment. */
    record Snapshot(long nanos, List<Integer> done) {
        double secondsSince(Snapshot earlier) {
            return (nanos - earlier.nanos) / 1e9;
        }

        /** Of these workers together, in tasks a second. */
        double rateSince(Snapshot earlier, List<Integer> workers) {
            return workers.stream()
                            .mapToInt(worker -> done.get(worker) - earlier.done.get(worker))
                            .sum()
                    / secondsSince(earlier);
        }
    }

    Crew(Setup setup) throws IOException {
        this.setup = setup;
    }

    List<Integer> members() {
        return IntStream.range(oldest, started.size()).boxed().toList();
    }

    /** Returns once each new worker has run a task, and each that leaves has exited. */
    void resize(int size) throws IOException, InterruptedException {
        while (members().size() < size) {
            String number = Integer.toString(started.size());
            started.add(Jvm.start(
                    Jvm.classPath(),
                    List.of("-Xmx256m"),
                    Member.class,
                    setup.bootstrapServers(),
                    setup.topic(),
                    file.toString(),
                    number));
        }
        while (members().size() > size) {
            Process leaver = started.get(oldest++);
            leaver.getOutputStream().close();
            await("a worker to leave", () -> !leaver.isAlive());
        }
        await("every worker to run a task", () -> members().stream().allMatch(worker -> board.doneBy(worker) > 0));
    }

    Snapshot snapshot() {
        return new Snapshot(
                System.nanoTime(),
                IntStream.range(0, Board.MOST_WORKERS).mapToObj(board::doneBy).toList());
    }

    /** Runs the rest of the backlog with no waits, and checks that each task has run once, in its key's order. */
    void finish(int tasks) throws IOException, InterruptedException {
        board.hurry();
        await("the backlog to be done", () -> snapshot().done.stream().reduce(0, Integer::sum) == tasks);
        resize(0);
    }

    private void await(String what, BooleanSupplier condition) throws InterruptedException {
        long began = System.nanoTime();
        while (board.violations() == 0 && !condition.getAsBoolean()) {
            if (System.nanoTime() - began > PATIENCE_SECONDS * 1e9) {
                throw new Trial.Failed("waited " + PATIENCE_SECONDS + " s for " + what);
            }
            Thread.sleep(10);
        }
        if (board.violations() > 0) {
            throw new Trial.Failed(board.violations() + " tasks ran twice or out of their key's order");
        }
    }

    @Override
    public void close() throws IOException {
        started.forEach(Process::destroyForcibly);
        Files.delete(file);
    }
}
