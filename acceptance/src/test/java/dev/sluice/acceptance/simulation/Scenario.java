package dev.sluice.acceptance.simulation;

import dev.sluice.consumer.internal.schedule.Limits;
import java.util.random.RandomGenerator;

/**
 * One seed's settings. Each kind of trouble is left out of many seeds, so that the others are not drowned by it.
 *
 * @param stormMillis how long tasks are published and faults happen
 * @param trouble the chance that a commit or a forward goes wrong during the storm
 * @param flips whether workers disagree on the ordering of {@link Entry.Ordering#FLEXIBLE}
 * @param compacts whether records vanish from the log before they have run
 * @param quickShare the chance that a tick allows express lanes and sprints, however long tasks really take
 */
record Scenario(
        int workers,
        int queues,
        int partitions,
        int concurrency,
        Limits limits,
        int tasks,
        int keys,
        double hotShare,
        double unorderedShare,
        double failingShare,
        int maxAttempts,
        int backoffMillis,
        int drainMillis,
        int stormMillis,
        int faults,
        double trouble,
        int killers,
        boolean flips,
        boolean clockJumps,
        boolean compacts,
        double quickShare,
        Flow flow) {

    static final int LARGEST_TASK = 400;

    static Scenario draw(RandomGenerator random) {
        boolean loneKiller = random.nextInt(8) == 0;
        int queues = oneOf(random, 1, 1, 2, 2, 3);
        return new Scenario(
                loneKiller ? 1 : oneOf(random, 1, 2, 2, 3),
                queues,
                oneOf(random, 1, 2, 3),
                oneOf(random, 1, 2, 4, 8),
                new Limits(
                        oneOf(random, 8, 8, 16, 32, 256),
                        oneOf(random, 1_024, 4_096, 1 << 20),
                        oneOf(random, 2, 6, 1_000, 1_000)),
                random.nextInt(20, 250),
                oneOf(random, 1, 3, 10, 40),
                oneOf(random, 0, 50, 90) / 100.0,
                oneOf(random, 0, 20, 50, 100) / 100.0,
                oneOf(random, 0, 5, 30) / 100.0,
                oneOf(random, 1, 3, 4),
                oneOf(random, 1, 40, 300),
                oneOf(random, 20, 500, 5_000),
                random.nextInt(1_000, 10_000),
                loneKiller ? 0 : oneOf(random, 0, 3, 6, 12),
                loneKiller ? 0 : oneOf(random, 0, 5, 25) / 100.0,
                loneKiller ? 1 : oneOf(random, 0, 0, 0, 0, 1, 2),
                !loneKiller && random.nextInt(4) == 0,
                random.nextInt(4) == 0,
                random.nextInt(6) == 0,
                oneOf(random, 0, 0, 70, 100) / 100.0,
                random.nextInt(3) == 0 ? Flow.NONE : Flow.draw(random, queues));
    }

    /** The most records that one poll returns. */
    int batch() {
        return Math.max(1, limits.tasks() / 8);
    }

    /** Whether one task is all that ever goes wrong with the only worker. */
    boolean hasLoneKiller() {
        return workers == 1 && killers == 1 && faults == 0 && trouble == 0 && !flips;
    }

    static int oneOf(RandomGenerator random, int... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
