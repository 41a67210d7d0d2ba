package dev.sluice.acceptance.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** {@code -Dsimulation.seeds=N} runs more seeds. {@code -Dsimulation.seed=S} runs one, and prints all that happens. */
class SimulationTest {
    private static final int USUAL_SEEDS = 2_000;
    private static final int SEEDS_PER_RARE_PATH = 10;

    @Test
    void thePromisesHoldWhateverHappens() {
        Long only = Long.getLong("simulation.seed");
        if (only != null) {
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
                System.out.println(failures.get(failures.size() - 1));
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
        for (int seed = 0; seed < 20; seed++) {
            assertThat(historyOf(seed)).isNotEmpty().isEqualTo(historyOf(seed));
        }
    }

    private static List<String> historyOf(long seed) {
        List<String> history = new ArrayList<>();
        Consumer<Supplier<String>> trace = line -> history.add(line.get());
        new Simulation(seed, trace).run();
        return history;
    }
}
