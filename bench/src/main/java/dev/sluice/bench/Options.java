package dev.sluice.bench;

import dev.sluice.bench.systems.Contender;
import dev.sluice.bench.workload.Workload;
import dev.sluice.common.text.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "bench/run",
        sortOptions = false,
        description = "Measures Sluice beside its peers, on a broker of its own.")
final class Options {
    @Parameters(
            paramLabel = "WORKLOAD",
            description = "no-op, json, io-1000, io-10000, skewed, straggler, cpu, latency, retry-storm,"
                    + " retry-storm-unordered, publish, or all. Default: no-op, io-1000 and io-10000.")
    private List<String> workloads = new ArrayList<>();

    @Option(
            names = "--systems",
            split = ",",
            paramLabel = "SYSTEM",
            description = "sluice, bare, bound, parallel-consumer, spring-kafka, share-consumer. Default: all of them"
                    + " if a workload is named, or else the first four.")
    private List<String> systems = new ArrayList<>();

    @Option(names = "--runs", paramLabel = "N", description = "Runs of each system. Default: ${DEFAULT-VALUE}.")
    int runs = 3;

    @Option(names = "--scale", paramLabel = "X", description = "Multiplies the number of tasks, by at most 100.")
    double scale = 1;

    @Option(names = "--cap", paramLabel = "SECONDS", description = "Time for a slow system. Default: ${DEFAULT-VALUE}.")
    int capSeconds = 25;

    @Option(names = "--headers", description = "Give each task the headers that Sluice's publisher adds.")
    boolean headers;

    @Option(names = "--heap", paramLabel = "SIZE", description = "-Xmx of each run. Default: ${DEFAULT-VALUE}.")
    private String heap = "1g";

    @Option(
            names = "--jvm",
            paramLabel = "FLAG",
            description = "A JVM flag for each run, in which {run} stands for the run's name. Repeatable.")
    private List<String> jvmFlags = new ArrayList<>();

    @Option(names = "--json", description = "Print one JSON object per workload and system.")
    boolean json;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    /** Throws {@link IllegalArgumentException} for what the parser lets through. */
    void check() {
        if (runs < 1 || capSeconds < 1) {
            throw new IllegalArgumentException(
                    "--runs and --cap must be at least 1, but were " + runs + " and " + capSeconds);
        }
        if (!(scale > 0 && scale <= 100)) {
            throw new IllegalArgumentException("--scale must be above 0 and at most 100, but was " + scale);
        }
        workloads();
        systems();
    }

    List<Workload> workloads() {
        if (workloads.isEmpty()) {
            return List.of(Workload.NO_OP, Workload.IO_1000, Workload.IO_10000);
        }
        return workloads.contains("all") ? List.of(Workload.values()) : named("workload", workloads, Workload.values());
    }

    List<Contender> systems() {
        if (!systems.isEmpty()) {
            return named("system", systems, Contender.values());
        }
        return workloads.isEmpty()
                ? List.of(Contender.SLUICE, Contender.BARE, Contender.BOUND, Contender.PARALLEL_CONSUMER)
                : List.of(Contender.values());
    }

    List<String> jvmFlags(String run) {
        List<String> flags = new ArrayList<>(List.of("-Xmx" + heap));
        jvmFlags.forEach(flag -> flags.add(flag.replace("{run}", run)));
        return flags;
    }

    private static <T> List<T> named(String what, List<String> names, T[] known) {
        return names.stream()
                .distinct()
                .map(name -> Arrays.stream(known)
                        .filter(one -> String.valueOf(one).equals(name))
                        .findFirst()
                        .orElseThrow(() -> new IllegalArgumentException("there is no " + what + " " + Text.quote(name)
                                + "; choose from " + Arrays.toString(known))))
                .toList();
    }
}
