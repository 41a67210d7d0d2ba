package dev.sluice.consumer.internal.delay;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.common.internal.wire.DueOrder;
import dev.sluice.consumer.internal.delay.ModelTopic.Arrival;
import dev.sluice.consumer.internal.delay.ModelTopic.Fault;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LadderTest {
    private static final int SEEDS = Integer.getInteger("seeds", 150);
    private static final long MONTH = Duration.ofDays(30).toMillis();

    @Test
    void tasksGoOnceByDueTimeAndThenAsPublishedThroughRestartsAndFailedWrites() {
        forEachSeed(random -> {
            ModelTopic topic = play(random, false, Fault.HOME_FAILS, Fault.SENT_TWICE, Fault.CRASH_BETWEEN_RUNGS);

            assertThat(arrived(topic)).isEqualTo(byDueTimeThenAsPublished(topic));
        });
    }

    @Test
    void aCrashLosesNothingAndRepeatsInOrder() {
        forEachSeed(random -> {
            ModelTopic topic = play(random, false, Fault.values());

            assertThat(arrived(topic).stream().distinct().toList()).isEqualTo(byDueTimeThenAsPublished(topic));
        });
    }

    @Test
    void tasksThatAreStoredAfterTheirTimeStillGoOnce() {
        forEachSeed(random -> {
            ModelTopic topic = play(random, true, Fault.HOME_FAILS);

            assertThat(arrived(topic)).hasSameSizeAs(topic.published);
            assertThat(new HashSet<>(arrived(topic))).isEqualTo(new HashSet<>(topic.published));
        });
    }

    @Test
    void aMoverThatKeepsUpReleasesEachTaskAtItsDueTime() {
        forEachSeed(random -> {
            ModelTopic topic = small(random);
            for (int i = 0; i < 100; i++) {
                topic.publish(topic.now + delay(random), random.nextInt(1_000), 20);
                topic.settle();
                topic.now = Math.min(topic.wakeAt(), topic.now + random.nextInt(2_000));
            }
            finish(topic);

            assertThat(topic.arrivals)
                    .hasSize(100)
                    .allMatch(arrival -> arrival.at() == arrival.order().dueMillis());
        });
    }

    @Test
    void everLaterStragglersDoNotGrowTheCommitWithoutEnd() {
        ModelTopic topic = new ModelTopic(new Random(1), 2_000, 500);
        topic.publish(topic.now + 400, 0, 20);
        for (int wave = 1; wave <= 200; wave++) {
            for (int i = 0; i < 10; i++) {
                topic.publish(topic.now - wave * 100L + i, 0, 20);
            }
            for (int i = 0; i < 5; i++) {
                topic.readOnce();
            }
            topic.moveOnce(Fault.NONE);
            topic.moveOnce(Fault.NONE);
            if (wave % 50 == 0) {
                topic.restart();
            }
        }
        finish(topic);

        assertThat(arrived(topic)).hasSize(2_001).doesNotHaveDuplicates();
        assertThat(topic.longestCommit).isBetween(200, 500);
    }

    @Test
    void anOverdueBacklogOfThirtyTimesTheMemoryIsSortedWithOneMoreWriteAndAFewReads() {
        Random random = new Random(1);
        int tasks = 60_000;
        ModelTopic topic = new ModelTopic(random, tasks * 300L / 30, 2_000);
        for (int i = 0; i < tasks; i++) {
            topic.publish(topic.now + 60_000 + random.nextLong(MONTH), 0, 110);
        }
        topic.now += 2 * MONTH;
        // As in a worker, reading is far quicker than writing.
        while (topic.remaining() > 0) {
            for (int i = 0; i < 100; i++) {
                topic.readOnce();
            }
            topic.moveOnce(Fault.NONE);
        }

        assertThat(arrived(topic)).isEqualTo(byDueTimeThenAsPublished(topic));
        assertThat(topic.recordsWritten).isEqualTo(tasks);
        assertThat(topic.recordsRead).isLessThan(8L * tasks);
    }

    @Test
    void aDelayOfTenSecondsEntersNoSecondRung() {
        ModelTopic topic = small(new Random(1));
        topic.publish(topic.now + 10_000, 0, 20);
        finish(topic);

        assertThat(topic.arrivals).hasSize(1);
        assertThat(topic.recordsWritten).isZero();
    }

    /** Publishes, reads, moves, sleeps and restarts at random, and then lets the mover finish. */
    private static ModelTopic play(Random random, boolean stragglers, Fault... faults) {
        ModelTopic topic = small(random);
        long at = 0;
        for (int step = 0; step < 400; step++) {
            switch (random.nextInt(12)) {
                case 0, 1, 2 -> {
                    at = at > topic.now && random.nextInt(4) > 0 ? at : topic.now + delay(random);
                    for (int i = random.nextInt(12); i > 0; i--) {
                        long due = random.nextBoolean() ? at : topic.now + delay(random);
                        long lag = stragglers && random.nextInt(3) == 0 ? delay(random) : 0;
                        topic.publish(due - lag, lag, random.nextInt(50) == 0 ? 9_000 : 20);
                    }
                }
                case 3, 4, 5 -> topic.readOnce();
                case 6, 7 -> topic.moveOnce(Fault.NONE);
                case 8 -> topic.moveOnce(faults[random.nextInt(faults.length)]);
                case 9 -> topic.now += random.nextInt(10) == 0 ? delay(random) : random.nextInt(1_000);
                case 10 -> {
                    if (random.nextInt(4) == 0) {
                        topic.settle();
                    }
                }
                default -> {
                    if (random.nextInt(4) == 0) {
                        topic.restart();
                    }
                }
            }
        }
        topic.now += random.nextBoolean() ? 0 : delay(random);
        finish(topic);
        assertThat(topic.arrivals)
                .as("never early")
                .allMatch(arrival -> arrival.at() >= arrival.order().dueMillis());
        return topic;
    }

    private static void finish(ModelTopic topic) {
        topic.settle();
        while (topic.wakeAt() != Long.MAX_VALUE) {
            topic.now = topic.wakeAt();
            topic.settle();
        }
        assertThat(topic.remaining()).isZero();
    }

    private static ModelTopic small(Random random) {
        return new ModelTopic(random, 1_000 << random.nextInt(8), 50 << random.nextInt(6));
    }

    /** From a millisecond to some weeks, and mostly seconds. */
    private static long delay(Random random) {
        return 1 + random.nextLong(1L << (random.nextBoolean() ? 8 + random.nextInt(8) : random.nextInt(32)));
    }

    private static List<DueOrder> arrived(ModelTopic topic) {
        return topic.arrivals.stream().map(Arrival::order).toList();
    }

    private static List<DueOrder> byDueTimeThenAsPublished(ModelTopic topic) {
        return topic.published.stream()
                .sorted(Comparator.comparing(DueOrder::due))
                .toList();
    }

    private static void forEachSeed(Consumer<Random> test) {
        for (int seed = 0; seed < SEEDS; seed++) {
            try {
                test.accept(new Random(seed));
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("seed " + seed, e);
            }
        }
    }
}
