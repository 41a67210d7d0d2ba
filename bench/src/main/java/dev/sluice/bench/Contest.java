package dev.sluice.bench;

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
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;

/** One case: the systems take turns. */
final class Contest {
    private final Arena arena;
    private final Rules rules;
    private final BrokerProcess broker;
    private final Stage stage;
    private final Case subject;
    private final Workload workload;
    private final int tasks;
    private final int rounds;
    /** Whether a run reads a topic that is filled beforehand. */
    private final boolean prefilled;

    Contest(Arena arena, Case subject) {
        this.arena = arena;
        this.rules = arena.rules;
        this.broker = arena.broker;
        this.stage = arena.stage;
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
        for (Contender system : turns) {
            rows.put(system, new Row(subject, system));
        }
        for (int run = 1; run <= rules.runs; run++) {
            for (Contender system : turns) {
                attempt(run, Objects.requireNonNull(rows.get(system)));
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
        Contender system = row.system();
        String name = subject.name().replace('/', '-') + "-" + system + "-" + run;
        try {
            if (subject.mode() == Case.Mode.WARM && !arena.keptJvm(system).hasRun(workload)) {
                measure(system, name + "-warm-up");
            }
            Result result = measure(system, name);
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

    private Result measure(Contender system, String name) throws IOException, InterruptedException, ExecutionException {
        Variant variant = system == Contender.SLUICE
                ? subject.variant()
                : subject.variant().withoutFeatures();
        String topic = prefilled && !variant.usesOwnFleet() ? subject.input() : name;
        Setup setup = new Setup(workload, variant, broker.connection().bootstrapServers(), topic, name);
        prepare(system, setup);
        Result result = play(new Plan(system, setup, tasks, rounds, rules.capSeconds, broker.pid(), subject.weighed()));
        if (workload == Workload.PUBLISH) {
            readBack(setup, result.capped() ? (int) stage.count(stored(setup)) : tasks);
        }
        return result;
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

    private Result play(Plan plan) throws IOException, InterruptedException {
        Jobs live = plan.setup().jobs(workload == Workload.LATENCY ? tasks : 0);
        if (live.hasNext()) {
            // The rest follow once this one has shown that the system is listening.
            stage.sendNow(plan.setup(), live.next());
        }
        Runnable trickle = () -> stage.trickle(plan.setup(), live);
        if (subject.mode() == Case.Mode.WARM) {
            return arena.keptJvm(plan.system()).run(plan, trickle);
        }
        try (TrialJvm jvm =
                new TrialJvm(plan.system(), rules.jvmFlags(plan.setup().group(), subject.mode()))) {
            return jvm.run(plan, trickle);
        }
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
