package dev.sluice.bench;

import dev.sluice.bench.systems.Contender;
import dev.sluice.bench.workload.Variant;
import dev.sluice.bench.workload.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "bench/run",
        sortOptions = false,
        description = "Measures Sluice beside its peers, on a broker of its own.",
        footer = "%nOther commands: bench/run sweep|scale|features|micro|chart")
public final class Bench implements Callable<Boolean> {
    @Parameters(
            paramLabel = "WORKLOAD",
            description = "no-op, json, io-1000, io-10000, skewed, straggler, cpu, latency, retry-storm,"
                    + " retry-storm-unordered, publish, or all. Default: no-op, io-1000 and io-10000.")
    private List<String> workloadNames = new ArrayList<>();

    @Option(
            names = "--systems",
            split = ",",
            paramLabel = "SYSTEM",
            description = "sluice, bare, bound, parallel-consumer, spring-kafka, share-consumer. Default: all of them"
                    + " if a workload is named, or else the first four.")
    private List<String> systemNames = new ArrayList<>();

    @Option(names = "--headers", description = "Give each task the headers that Sluice's publisher adds.")
    private boolean headers;

    @Mixin
    private Rules rules = new Rules(3, 25);

    private Bench() {}

    public static void main(String[] args) throws Exception {
        Launcher.launch(new Bench(), args);
    }

    @Override
    public Boolean call() throws Exception {
        rules.check();
        List<Workload> workloads = workloads();
        List<Contender> systems = systems();
        List<Row> all = new ArrayList<>();
        try (Arena arena = new Arena(rules)) {
            for (Workload workload : workloads) {
                Variant variant = headers ? Variant.HEADERS : Variant.PLAIN;
                Case subject = Case.of(workload, variant, workload.tasks(), Case.Mode.FRESH);
                all.addAll(arena.run(subject.scaled(rules.scale), systems));
            }
        } finally {
            // Last, so that progress on a terminal does not break the table up.
            if (!rules.json) {
                System.out.println(Row.heading());
                all.forEach(row -> System.out.println(row.toText()));
            }
        }
        return all.stream().noneMatch(Row::failed);
    }

    private List<Workload> workloads() {
        if (workloadNames.isEmpty()) {
            return List.of(Workload.NO_OP, Workload.IO_1000, Workload.IO_10000);
        }
        List<Workload> all = List.of(Workload.values());
        return workloadNames.contains("all") ? all : Launcher.named("workload", workloadNames, all);
    }

    private List<Contender> systems() {
        if (!systemNames.isEmpty()) {
            return Launcher.named("system", systemNames, List.of(Contender.values()));
        }
        return workloadNames.isEmpty()
                ? List.of(Contender.SLUICE, Contender.BARE, Contender.BOUND, Contender.PARALLEL_CONSUMER)
                : List.of(Contender.values());
    }
}
