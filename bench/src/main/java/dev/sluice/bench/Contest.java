package dev.sluice.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.bench.systems.Contender;
import dev.sluice.bench.systems.Setup;
import dev.sluice.bench.trial.Figure;
import dev.sluice.bench.trial.Plan;
import dev.sluice.bench.trial.Result;
import dev.sluice.bench.trial.Trial;
import dev.sluice.bench.workload.Computing;
import dev.sluice.bench.workload.Jobs;
import dev.sluice.bench.workload.Workload;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import tools.jackson.databind.json.JsonMapper;

/** One workload: the systems take turns, each run in a fresh JVM. */
final class Contest {
    private final Options options;
    private final BrokerProcess broker;
    private final Stage stage;
    private final Workload workload;
    private final int tasks;
    private final int rounds;
    /** Whether all runs read one topic that is filled beforehand. */
    private final boolean prefilled;

    Contest(Options options, BrokerProcess broker, Stage stage, Workload workload) {
        this.options = options;
        this.broker = broker;
        this.stage = stage;
        this.workload = workload;
        this.tasks = workload.tasks(options.scale);
        this.rounds = workload == Workload.CPU ? Computing.roundsPerMillisecond() : 0;
        this.prefilled = workload != Workload.LATENCY && workload != Workload.PUBLISH;
    }

    List<Row> run() throws IOException, InterruptedException, ExecutionException {
        Map<Contender, Row> rows = new EnumMap<>(Contender.class);
        List<Contender> turns = new ArrayList<>(options.systems());
        turns.removeIf(system -> !system.runs(workload));
        if (prefilled && !turns.isEmpty()) {
            stage.create(workload.toString());
            stage.fill(workload.toString(), new Jobs(workload, tasks));
            // Also warms the broker up for whoever goes first.
            readBack(workload.toString(), tasks);
        }
        for (int run = 1; run <= options.runs; run++) {
            for (Contender system : turns) {
                attempt(run, rows.computeIfAbsent(system, s -> new Row(workload, s)));
            }
            Collections.rotate(turns, 1);
        }
        if (options.systems().contains(Contender.BOUND)) {
            Jobs.bound(workload, tasks).ifPresent(bound -> rows.put(Contender.BOUND, Row.bound(workload, bound)));
        }
        return List.copyOf(rows.values());
    }

    private void attempt(int run, Row row) throws IOException, InterruptedException, ExecutionException {
        String name = workload + "-" + row.system() + "-" + run;
        Setup setup = new Setup(
                workload, broker.connection().bootstrapServers(), prefilled ? workload.toString() : name, name);
        stage.deleteAllBut(setup.topic());
        stage.create(setup.topic());
        if (row.system() == Contender.SHARE_CONSUMER) {
            stage.shareFromTheStart(setup);
        }
        try {
            Result result = inFreshJvm(new Plan(row.system(), setup, tasks, rounds, options.capSeconds, broker.pid()));
            if (workload == Workload.PUBLISH) {
                readBack(setup.topic(), result.capped() ? (int) stage.count(setup.topic()) : tasks);
            }
            row.add(result);
            System.err.printf(
                    "%s: %,.0f tasks/s%s%n",
                    name, result.figures().get(Figure.RATE), result.capped() ? " (capped)" : "");
        } catch (Trial.Failed e) {
            row.fail();
            System.err.println(name + ": FAILED: " + e.getMessage());
        }
    }

    private Result inFreshJvm(Plan plan) throws IOException, InterruptedException {
        Jobs live = new Jobs(workload, workload == Workload.LATENCY ? tasks : 0);
        if (live.hasNext()) {
            // The rest follow once this one has shown that the system is listening.
            stage.sendNow(plan.setup().topic(), live.next());
        }
        Process jvm = Jvm.start(
                Jvm.classPath(plan.system()),
                options.jvmFlags(plan.setup().group()),
                Trial.class,
                JsonMapper.shared().writeValueAsString(plan));
        Result result = null;
        try (BufferedReader output = jvm.inputReader(UTF_8)) {
            for (String line = output.readLine(); line != null; line = output.readLine()) {
                if (line.equals(Trial.STARTED)) {
                    stage.trickle(plan.setup().topic(), live);
                } else if (line.startsWith(Trial.RESULT)) {
                    result = JsonMapper.shared().readValue(line.substring(Trial.RESULT.length()), Result.class);
                } else {
                    System.err.println(line);
                }
            }
        }
        if (jvm.waitFor() != 0 || result == null) {
            throw new Trial.Failed("its JVM exited with status " + jvm.exitValue());
        }
        return result;
    }

    /** Checks that the topic holds each task once, in key order. */
    private void readBack(String topic, int expected) throws InterruptedException, ExecutionException {
        long stored = stage.count(topic);
        if (stored != expected) {
            throw new Trial.Failed("topic " + topic + " holds " + stored + " tasks, not " + expected);
        }
        Setup setup = new Setup(Workload.NO_OP, broker.connection().bootstrapServers(), topic, topic + "-check");
        new Trial(new Plan(Contender.BARE, setup, expected, 0, Integer.MAX_VALUE, broker.pid())).run(() -> {});
    }
}
