package dev.sluice.cli.demo;

import dev.sluice.cli.shell.ProgressLine;
import dev.sluice.common.SluiceException;
import dev.sluice.consumer.Health;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.function.BooleanSupplier;

/** Waits for the next turn of the story, showing what the workers do meanwhile. */
final class Watch {
    private static final long TICK_MILLIS = 200;
    private static final int TICKS_IN_RATE = 10;
    private static final int BAR = 12;
    private static final Duration PATIENCE = Duration.ofMinutes(3);

    private record Sample(long nanos, int done) {
        long rateSince(Sample earlier) {
            return Math.round((done - earlier.done) * 1e9 / Math.max(1, nanos - earlier.nanos));
        }
    }

    private final Stage stage;
    private final Crew crew;
    private final Tally tally;
    private final int total;
    private final Runnable checkStop;
    private final Deque<Sample> recent = new ArrayDeque<>();
    private List<Health> workers = List.of();

    Watch(Stage stage, Crew crew, Tally tally, int total, Runnable checkStop) {
        this.stage = stage;
        this.crew = crew;
        this.tally = tally;
        this.total = total;
        this.checkStop = checkStop;
    }

    void until(String what, BooleanSupplier condition) throws IOException, InterruptedException {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        do {
            if (System.nanoTime() - deadline > 0) {
                throw new SluiceException("the demo gave up waiting for " + what);
            }
            Thread.sleep(TICK_MILLIS);
            checkStop.run();
            workers = crew.health();
            tally.takeNews().forEach(stage::say);
            stage.progress(progress());
        } while (!condition.getAsBoolean());
    }

    /** Tasks a second, over this long or until the work runs short. */
    long rate(Duration window) throws IOException, InterruptedException {
        Sample start = sample();
        until("a measurement", () -> sample().nanos() - start.nanos() >= window.toNanos() || tally.done() >= total - 1);
        return sample().rateSince(start);
    }

    /** Workers that own a partition. */
    long working() {
        return workers.stream().filter(worker -> !worker.partitions().isEmpty()).count();
    }

    int partitions() {
        return workers.stream().mapToInt(worker -> worker.partitions().size()).sum();
    }

    long paused() {
        return workers.stream()
                .flatMap(worker -> worker.partitions().stream())
                .filter(partition -> partition.paused() != null)
                .count();
    }

    private Sample sample() {
        return new Sample(System.nanoTime(), tally.done());
    }

    private String progress() {
        Sample now = sample();
        recent.add(now);
        Sample earlier = recent.size() > TICKS_IN_RATE ? recent.removeFirst() : recent.getFirst();

        return String.format(
                Locale.ROOT,
                "%s %4d/%d  %3d/s  workers %d  busy %2d  paused %2d/%d",
                ProgressLine.bar(now.done(), total, BAR),
                now.done(),
                total,
                now.rateSince(earlier),
                working(),
                workers.stream().mapToInt(Health::busySlots).sum(),
                paused(),
                partitions());
    }
}
