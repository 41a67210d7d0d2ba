package dev.sluice.acceptance.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.OutputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** {@code -Dsimulation.seeds=N} runs more seeds. {@code -Dsimulation.seed=S} runs one, and prints all that happens. */
class SimulationTest {
    private static final int USUAL_SEEDS = 2_000;
    private static final int SEEDS_PER_RARE_PATH = 10;

    private final PrintStream log = System.err;

    /** The workers warn of every retry and fault. */
    @BeforeEach
    void silenceTheLog() {
        System.setErr(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8));
    }

    @AfterEach
    void restoreTheLog() {
        System.setErr(log);
    }

    @Test
    void thePromisesHoldWhateverHappens() {
        Long only = Long.getLong("simulation.seed");
        if (only != null) {
            restoreTheLog();
            Simulation simulation = new Simulation(only, line -> System.out.println(line.get()));
            System.out.println(simulation.world.scenario);
            System.out.println(simulation.run());
            return;
        }
        Map<Rare, Integer> reached = new EnumMap<>(Rare.class);
        List<String> failures = new ArrayList<>();
        int seeds = Math.max(USUAL_SEEDS, Integer.getInteger("simulation.seeds", 0));
        for (int seed = 0; seed < seeds; seed++) {
            Simulation simulation = new Simulation(seed, line -> {});
            try {
                simulation.run();
            } catch (AssertionError | RuntimeException e) {
                failures.add("-Dsimulation.seed=" + seed + ": " + e);
            }
            simulation.world.reached.forEach(path -> reached.merge(path, 1, Integer::sum));
        }
        System.out.println("of " + seeds + " seeds: " + reached);
        assertThat(failures.stream().limit(5))
                .as("the first of %d failed seeds", failures.size())
                .isEmpty();
        assertThat(Rare.values())
                .as("paths that too few seeds reach")
                .filteredOn(path -> reached.getOrDefault(path, 0) < SEEDS_PER_RARE_PATH)
                .isEmpty();
    }

    @Test
    void aSeedAlwaysGivesTheSameHistory() {
        for (int seed = 0; seed < 40; seed++) {
            assertThat(historyOf(seed)).as("seed %d", seed).isNotEmpty().isEqualTo(historyOf(seed));
        }
    }

    private static List<String> historyOf(long seed) {
        List<String> history = new ArrayList<>();
        new Simulation(seed, line -> history.add(line.get())).run();
        return history;
    }
}
