package dev.sluice.bench;

import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The options that every contest goes by. */
final class Rules {
    @Option(names = "--runs", paramLabel = "N", description = "Runs of each system. Default: ${DEFAULT-VALUE}.")
    int runs;

    @Option(names = "--scale", paramLabel = "X", description = "Multiplies the number of tasks, by at most 100.")
    double scale = 1;

    @Option(names = "--cap", paramLabel = "SECONDS", description = "Time for a slow system. Default: ${DEFAULT-VALUE}.")
    int capSeconds;

    @Option(names = "--heap", paramLabel = "SIZE", description = "-Xmx of each run. Default: ${DEFAULT-VALUE}.")
    private String heap = "1g";

    @Option(
            names = "--jvm",
            paramLabel = "FLAG",
            description = "A JVM flag for each run, in which {run} stands for the run's name. Repeatable.")
    private List<String> jvmFlags = new ArrayList<>();

    @Option(names = "--json", description = "Print one JSON object per workload and system.")
    boolean json;

    Rules(int runs, int capSeconds) {
        this.runs = runs;
        this.capSeconds = capSeconds;
    }

    /** Throws {@link IllegalArgumentException} for what the parser lets through. */
    void check() {
        if (runs < 1 || capSeconds < 1) {
            throw new IllegalArgumentException(
                    "--runs and --cap must be at least 1, but were " + runs + " and " + capSeconds);
        }
        if (!(scale > 0 && scale <= 100)) {
            throw new IllegalArgumentException("--scale must be above 0 and at most 100, but was " + scale);
        }
    }

    List<String> jvmFlags(String run, Case.Mode mode) {
        // A full collection, between runs or for a weighing, would shrink a heap whose size is not fixed.
        List<String> flags = new ArrayList<>(
                switch (mode) {
                    case FRESH -> List.of("-Xmx" + heap);
                    case WARM -> List.of("-Xms" + heap, "-Xmx" + heap);
                    case WEIGHED -> List.of("-Xms128m", "-Xmx128m");
                });
        jvmFlags.forEach(flag -> flags.add(flag.replace("{run}", run)));
        return flags;
    }
}
