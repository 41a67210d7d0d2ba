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
import dev.sluice.bench.workload.Variant;
import dev.sluice.bench.workload.Workload;
import dev.sluice.common.Fleet;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import tools.jackson.databind.json.JsonMapper;

/** One case: the systems take turns, each run in a fresh JVM. */
final class Contest {
    private final Rules rules;
    private final BrokerProcess broker;
    private final Stage stage;
    private final Case subject;
    private final Workload workload;
    private final int tasks;
    private final int rounds;
    /** Whether a run reads a topic that is filled beforehand. */
    private final boolean prefilled;

    Contest(Rules rules, BrokerProcess broker, Stage stage, Case subject) {
        this.rules = rules;
        this.broker = broker;
        this.stage = stage;
        this.subject = subject;
        this.workload = subject.workload();
        this.tasks = subject.tasks();
        this.rounds = workload == Workload.CPU ? Computing.roundsPerMillisecond() : 0;
        this.prefilled = workload != Workload.LATENCY && workload != Workload.PUBLISH;
    }

    List<Row> run(List<Contender> systems) throws IOException, InterruptedException, ExecutionException {
        Map<Contender, Row> rows = new EnumMap<>(Contender.class);
        List<Contender> turns = new ArrayList<>(systems);
        turns.removeIf(system -> !system.runs(workload));
        for (int run = 1; run <= rules.runs; run++) {
            for (Contender system : turns) {
                attempt(run, rows.computeIfAbsent(system, s -> new Row(subject, s)));
            }
            Collections.rotate(turns, 1);
        }
        if (systems.contains(Contender.BOUND)) {
            Jobs.bound(workload, subject.variant(), tasks)
                    .ifPresent(bound -> rows.put(Contender.BOUND, Row.bound(subject, bound)));
        }
        if (rules.json) {
            rows.values().forEach(row -> System.out.println(row.toJson()));
        }
        return List.copyOf(rows.values());
    }

    private void attempt(int run, Row row) throws IOException, InterruptedException, ExecutionException {
        long began = System.nanoTime();
        String name = subject.name().replace('/', '-') + "-" + row.system() + "-" + run;
        Variant variant = row.system() == Contender.SLUICE
                ? subject.variant()
                : subject.variant().withoutFeatures();
        String topic = prefilled && !variant.usesOwnFleet() ? subject.input() : name;
        Setup setup = new Setup(workload, variant, broker.connection().bootstrapServers(), topic, name);
        try {
            prepare(row.system(), setup);
            Result result = inFreshJvm(
                    new Plan(row.system(), setup, tasks, rounds, rules.capSeconds, broker.pid(), subject.weighed()));
            if (workload == Workload.PUBLISH) {
                readBack(setup, result.capped() ? (int) stage.count(stored(setup)) : tasks);
            }
            row.add(result);
            System.err.printf(
                    "%s: %,.0f tasks/s%s (%.1f s)%n",
                    name,
                    result.figures().get(Figure.RATE),
                    result.capped() ? ", capped" : "",
                    (System.nanoTime() - began) / 1e9);
        } catch (Trial.Failed e) {
            row.fail();
            System.err.println(name + ": FAILED: " + e.getMessage());
        }
    }

    private void prepare(Contender system, Setup setup) throws InterruptedException, ExecutionException {
        boolean coldBroker = stage.isUnused();
        if (stage.clearFor(setup) && prefilled) {
            stage.fill(setup, tasks);
            checkCount(stored(setup), tasks);
            if (coldBroker) {
                readBack(setup, tasks);
            }
        }
        if (system == Contender.SHARE_CONSUMER) {
            stage.shareFromTheStart(setup);
        }
    }

    private Result inFreshJvm(Plan plan) throws IOException, InterruptedException {
        Jobs live = plan.setup().jobs(workload == Workload.LATENCY ? tasks : 0);
        if (live.hasNext()) {
            // The rest follow once this one has shown that the system is listening.
            stage.sendNow(plan.setup(), live.next());
        }
        Process jvm = Jvm.start(
                Jvm.classPath(plan.system()),
                rules.jvmFlags(plan.setup().group(), subject.weighed()),
                Trial.class,
                JsonMapper.shared().writeValueAsString(plan));
        Result result = null;
        try (BufferedReader output = jvm.inputReader(UTF_8)) {
            for (String line = output.readLine(); line != null; line = output.readLine()) {
                if (line.equals(Trial.STARTED)) {
                    stage.trickle(plan.setup(), live);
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

    /** Checks that each task was stored once, in key order. */
    private void readBack(Setup written, int expected) throws InterruptedException, ExecutionException {
        Setup stored = stored(written);
        checkCount(stored, expected);
        new Trial(new Plan(Contender.BARE, stored, expected, 0, Integer.MAX_VALUE, broker.pid(), false)).run(() -> {});
    }

    private void checkCount(Setup setup, int expected) {
        long count = stage.count(setup);
        if (count != expected) {
            throw new Trial.Failed("topic " + setup.topic() + " holds " + count + " tasks, not " + expected);
        }
    }

    /** Where and how a bare loop finds the tasks that were written. */
    private static Setup stored(Setup written) {
        boolean delayed = written.variant() == Variant.DELAYED;
        return new Setup(
                Workload.NO_OP,
                delayed ? Variant.DELAYED : written.variant().withoutFeatures(),
                written.bootstrapServers(),
                delayed ? Fleet.of(written.topic()).delayTopic() : written.topic(),
                written.group() + "-check");
    }
}
