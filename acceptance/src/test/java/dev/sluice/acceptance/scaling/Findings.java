package dev.sluice.acceptance.scaling;

import dev.sluice.acceptance.processes.Journal;
import dev.sluice.acceptance.processes.Journal.Step;
import dev.sluice.acceptance.scaling.Traffic.Sent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What a scaling run came to.
 *
 * @param notOnce the tasks that did not start exactly once and succeed
 * @param waits of the quick tasks, from publish to start, shortest first
 * @param drained how many long tasks succeeded on a worker that had been told to stop
 */
record Findings(int tasks, int longTasks, List<Integer> notOnce, List<Wait> waits, long drained) {
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(3);
    private static final int EXAMPLES = 10;

    /** @param sentAt how long after the first task this one was published */
    record Wait(Duration length, Duration sentAt) {}

    /** @param stoppedAt when it got SIGTERM, by {@link System#nanoTime} */
    record Life(List<Journal.Entry> journal, long stoppedAt) {}

    static Findings of(List<Sent> sent, List<Life> lives) {
        int[] starts = new int[sent.size()];
        int[] successes = new int[sent.size()];
        List<Wait> waits = new ArrayList<>();
        long drained = 0;
        for (Life life : lives) {
            for (Journal.Entry entry : life.journal()) {
                Sent task = sent.get(entry.task());
                if (entry.step() == Step.STARTED) {
                    starts[entry.task()]++;
                    if (task.quick()) {
                        waits.add(new Wait(
                                Duration.ofNanos(entry.nanos() - task.nanos()),
                                Duration.ofNanos(task.nanos() - sent.get(0).nanos())));
                    }
                } else if (entry.step() == Step.SUCCEEDED) {
                    successes[entry.task()]++;
                    drained += !task.quick() && entry.nanos() > life.stoppedAt() ? 1 : 0;
                }
            }
        }
        waits.sort(Comparator.comparing(Wait::length));
        return new Findings(
                sent.size(),
                (int) sent.stream().filter(task -> !task.quick()).count(),
                IntStream.range(0, sent.size())
                        .filter(task -> starts[task] != 1 || successes[task] != 1)
                        .boxed()
                        .toList(),
                waits,
                drained);
    }

    /** A run in which no long task met a stop has shown nothing. */
    boolean passed() {
        return notOnce.isEmpty() && drained > 0 && late() == 0;
    }

    @Override
    public String toString() {
        Wait worst = waits.get(waits.size() - 1);
        return """
                tasks         %d, of which %d were long
                drained       %d long tasks succeeded on a worker that was stopping
                not once      %d %s
                quick waits   median %d ms, 99th percentile %d ms, worst %d ms (published at %.1f s)
                over %d s      %d
                verdict       %s""".formatted(
                        tasks,
                        longTasks,
                        drained,
                        notOnce.size(),
                        notOnce.stream().limit(EXAMPLES).toList(),
                        waits.get(waits.size() / 2).length().toMillis(),
                        waits.get(waits.size() * 99 / 100).length().toMillis(),
                        worst.length().toMillis(),
                        worst.sentAt().toMillis() / 1e3,
                        LONGEST_WAIT.toSeconds(),
                        late(),
                        passed() ? "every task started once, and every quick one in time" : "FAILED");
    }

    private long late() {
        return waits.stream()
                .filter(wait -> wait.length().compareTo(LONGEST_WAIT) > 0)
                .count();
    }
}
