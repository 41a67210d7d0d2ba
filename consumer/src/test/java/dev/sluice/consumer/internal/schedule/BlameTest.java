package dev.sluice.consumer.internal.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whole crash loops: who is condemned, after how many starts, and what that costs the other tasks. */
class BlameTest {
    private static final long NEVER = Long.MAX_VALUE / 2;
    private static final int SLOTS = 64;

    private Rig rig = new Rig(SLOTS, Rig.ROOMY);
    private final List<Long> condemned = new ArrayList<>();
    private long taskMillis = 5_000;
    private Set<Long> killers = Set.of();
    private long killMillis;
    private int mostOnTrial;

    @ParameterizedTest
    @CsvSource({"0, 0", "40, 0", "63, 0", "0, 900", "17, 900", "63, 400"})
    void theSixthStartCondemnsAPromptKillerAmongSlowTasksAndNoOther(long offset, long afterMillis) {
        publish(SLOTS);
        killers = Set.of(offset);
        killMillis = afterMillis;

        assertThat(startsUntilEmpty()).isLessThanOrEqualTo(6);
        assertThat(condemned).containsExactly(offset);
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 9, 31, 50, 63})
    void aSlowKillerTakesAStartMoreForEachDoublingOfThePool(long offset) {
        publish(SLOTS);
        taskMillis = 60_000;
        killers = Set.of(offset);
        killMillis = 20_000;

        assertThat(startsUntilEmpty()).isLessThanOrEqualTo(6 + 6);
        assertThat(condemned).containsExactly(offset);
    }

    @Test
    void severalKillersAreAllFound() {
        publish(SLOTS);
        killers = Set.of(3L, 4L, 30L, 60L);

        assertThat(startsUntilEmpty()).isLessThanOrEqualTo(4 + 2 * killers.size());
        assertThat(condemned).containsExactlyInAnyOrderElementsOf(killers);
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 4, 5, 6, 7, 10, 25})
    void aCrashLoopThatNoTaskCausesCondemnsNothing(int kills) {
        for (int seed = 0; seed < 20; seed++) {
            Random random = new Random(seed);
            rig = new Rig(SLOTS, Rig.ROOMY);
            publish(1 + seed);
            taskMillis = 60_000;
            for (int kill = 0; kill < kills; kill++) {
                live(random.nextInt(2_000, 8_000));
                rig = rig.crash();
            }

            assertThat(startsUntilEmpty()).isOne();
            assertThat(condemned).isEmpty();
        }
    }

    @Test
    void innocentSuspectsAreClearedTogetherInHalfThePool() {
        publish(SLOTS);
        killThreeTimes();
        long began = rig.now;

        live(NEVER);

        assertThat(rig.now - began).isLessThan(20_000);
        assertThat(mostOnTrial).isEqualTo(SLOTS / 2);
    }

    @Test
    void otherTasksStartAtOnceWhileSuspectsWait() {
        publish(SLOTS);
        killThreeTimes();
        publish(SLOTS);

        assertThat(rig.start()).hasSize(SLOTS).noneMatch(Job::suspected);
    }

    @Test
    void aSuspectThatWaitsKeepsNoPlaceAtItsGate() {
        rig.publish("suspect");
        killThreeTimes();
        rig.limitAll(1, 1);
        rig.publish("other");

        assertThat(Rig.offsets(rig.start())).containsExactly(1L);
    }

    @Test
    void aControlGoesOnAcrossHandovers() {
        publish(1);
        killers = Set.of(0L);
        for (int moves = 0; moves < 40 && condemned.isEmpty(); moves++) {
            long until = rig.now + 2_000;
            boolean over = live(2_000);
            rig = !over && rig.now < until ? rig.crash() : rig.handOver();
        }

        assertThat(condemned).containsExactly(0L);
    }

    @Test
    void aHealthyWorkersControlDoesNotCountForOneThatDiesByItself() {
        publish(1);
        taskMillis = 60_000;
        killThreeTimes();
        live(3_000);
        rig = rig.crash();
        live(8_000);
        rig = rig.handOver();

        live(3_000);
        rig = rig.crash();

        assertThat(startsUntilEmpty()).isOne();
        assertThat(condemned).isEmpty();
    }

    @Test
    void aSuspectThatRunsOnAfterAHandoverIsStillOnTrial() {
        publish(1);
        killThreeTimes();
        rig.pass(500);
        Job suspect = rig.start().get(0);

        rig.core.close(rig.partition, rig.now);
        rig.partition.handOver(7);
        rig.core.letGo(rig.partition, rig.now);

        assertThat(rig.core.hasSuspects()).isTrue();
        rig.core.finish(suspect, rig.now);
        assertThat(rig.core.hasSuspects()).isFalse();
    }

    private void publish(int tasks) {
        for (int i = 0; i < tasks; i++) {
            rig.publish("key " + rig.log.size());
        }
    }

    private void killThreeTimes() {
        for (int kill = 0; kill < 3; kill++) {
            live(3_000);
            rig = rig.crash();
        }
    }

    private int startsUntilEmpty() {
        int starts = 1;
        while (!live(NEVER) && starts < 100) {
            rig = rig.crash();
            starts++;
        }
        return starts;
    }

    /** Returns true once all tasks are finished, and false when a task kills the worker or its time is up. */
    private boolean live(long millis) {
        Map<Job, Long> running = new LinkedHashMap<>();
        for (long until = rig.now + millis; rig.now < until; rig.pass(25)) {
            rig.start().forEach(job -> running.put(job, rig.now));
            mostOnTrial = Math.max(mostOnTrial, (int)
                    running.keySet().stream().filter(Job::suspected).count());
            for (Job job : List.copyOf(running.keySet())) {
                long age = rig.now - running.get(job);
                if (job.condemned()) {
                    condemned.add(job.offset());
                } else if (killers.contains(job.offset()) && age >= killMillis) {
                    return false;
                } else if (age < taskMillis) {
                    continue;
                }
                running.remove(job);
                rig.core.finish(job, rig.now);
            }
            if (rig.partition.unfinished() == 0) {
                return true;
            }
            if (rig.now % 1_000 == 0) {
                rig.commit();
            }
        }
        return false;
    }
}
