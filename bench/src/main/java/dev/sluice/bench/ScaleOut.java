package dev.sluice.bench;

import static dev.sluice.bench.chart.Markdown.number;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.sluice.bench.Crew.Snapshot;
import dev.sluice.bench.chart.Markdown;
import dev.sluice.bench.systems.Setup;
import dev.sluice.bench.trial.Trial;
import dev.sluice.bench.workload.Variant;
import dev.sluice.bench.workload.Workload;
import dev.sluice.common.internal.topics.Topics;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

@Command(
        name = "bench/run scale",
        description = "Grows and shrinks a fleet of worker processes under a backlog, and measures its throughput.")
public final class ScaleOut implements Callable<Boolean> {
    private static final List<Integer> SIZES = List.of(1, 2, 4, 8, 7, 8);
    /** Enough that a worker with one partition to itself never empties it. */
    private static final int TASKS = 1_200_000;
    /** From the end of a change until the fleet is taken to be steady. */
    private static final int SETTLE_SECONDS = 3;

    private static final int MEASURE_SECONDS = 4;

    /** The fleet from a change in its size to the end of its steady time. */
    private record Step(List<Integer> members, Snapshot began, Snapshot changed, Snapshot steady, Snapshot ended) {
        double rateOf(List<Integer> workers) {
            return ended.rateSince(steady, workers);
        }

        double rate() {
            return rateOf(members);
        }
    }

    private ScaleOut() {}

    public static void main(String[] args) throws Exception {
        Launcher.launch(new ScaleOut(), args);
    }

    @Override
    public Boolean call() throws IOException, InterruptedException {
        List<Step> steps = new ArrayList<>();
        try (BrokerProcess broker = new BrokerProcess();
                Stage stage = new Stage(broker.connection())) {
            Setup setup = new Setup(
                    Workload.IO_1000, Variant.PLAIN, broker.connection().bootstrapServers(), "scale", "");
            stage.create(setup.topic(), Topics.DEFAULT_PARTITIONS);
            stage.fill(setup, TASKS);
            try (Crew crew = new Crew(setup)) {
                for (int size : SIZES) {
                    steps.add(step(crew, size));
                }
                crew.finish(TASKS);
            }
        } catch (Trial.Failed e) {
            System.err.println("bench: FAILED: " + e.getMessage());
            return false;
        }
        print(steps);
        return true;
    }

    private static Step step(Crew crew, int size) throws IOException, InterruptedException {
        Snapshot began = crew.snapshot();
        crew.resize(size);
        Snapshot changed = crew.snapshot();
        SECONDS.sleep(SETTLE_SECONDS);
        Snapshot steady = crew.snapshot();
        SECONDS.sleep(MEASURE_SECONDS);
        Step step = new Step(crew.members(), began, changed, steady, crew.snapshot());
        System.err.printf("%d workers: %,.0f tasks/s%n", size, step.rate());
        return step;
    }

    private static void print(List<Step> steps) {
        Step alone = steps.get(0);
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("1", number(alone.rate(), 0), "", "", ""));
        for (int i = 1; i < steps.size(); i++) {
            Step before = steps.get(i - 1);
            Step step = steps.get(i);
            int added = step.members.size() - before.members.size();
            List<Integer> others =
                    before.members.stream().filter(step.members::contains).toList();
            double kept = step.steady.rateSince(step.began, others) / before.rateOf(others);
            rows.add(List.of(
                    before.members.size() + " to " + step.members.size(),
                    number(step.rate(), 0),
                    number((step.rate() - before.rate()) / added / alone.rate(), 2),
                    number(step.changed.secondsSince(step.began), 1),
                    number((1 - kept) * step.steady.secondsSince(step.began), 2)));
        }
        System.out.print(Markdown.table(
                List.of(
                        "Workers",
                        "Tasks/s",
                        "Each adds, of one worker's",
                        "Seconds to join or leave",
                        "Seconds that the others lose"),
                rows));
    }
}
