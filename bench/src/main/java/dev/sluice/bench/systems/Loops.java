package dev.sluice.bench.systems;

import dev.sluice.bench.workload.Tally;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Threads that each run a loop until closed. One that throws fails the run. */
final class Loops implements AutoCloseable {
    private final List<Thread> threads;
    private volatile boolean open = true;

    /** @param loop is given the test of whether to go on */
    Loops(int count, Tally tally, Consumer<BooleanSupplier> loop) {
        threads = Stream.generate(() -> new Thread(() -> loop.accept(() -> open), "loop"))
                .limit(count)
                .toList();
        for (Thread thread : threads) {
            thread.setUncaughtExceptionHandler((dead, error) -> tally.violate(error.toString()));
            thread.start();
        }
    }

    @Override
    public void close() throws InterruptedException {
        open = false;
        for (Thread thread : threads) {
            thread.join();
        }
    }
}
