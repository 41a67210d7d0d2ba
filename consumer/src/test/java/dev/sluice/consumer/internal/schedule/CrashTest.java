package dev.sluice.consumer.internal.schedule;

import static dev.sluice.consumer.internal.schedule.Rig.offsets;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** How a crash is narrowed down to the tasks that were running. */
class CrashTest {
    private Rig rig = new Rig(4, Rig.ROOMY);

    @Test
    void oneCrashHurriesCommitsAndASecondHoldsEachTaskForOne() {
        rig.publish("a");
        assertThat(rig.partition.report(0).commitNeed().hurried()).isFalse();

        rig = rig.crash();
        rig.read();
        assertThat(rig.partition.report(0).commitNeed().hurried()).isTrue();
        assertThat(rig.core.take(0)).isNotNull();

        rig = rig.crash();
        rig.read();
        assertThat(rig.core.take(0)).isNull();
        rig.commit();
        assertThat(rig.core.take(0)).isNotNull();
    }

    @Test
    void killsFarApartNeverMakeASuspect() {
        for (int kill = 0; kill < 10; kill++) {
            for (int i = 0; i < 60; i++) {
                rig.publish("a");
                rig.run(100, job -> false);
            }
            rig.publish("a", "b", "c", "d");
            assertThat(rig.start()).hasSize(4).noneMatch(Job::suspected);
            rig.commit();
            assertThat(rig.stored.summary().crashes()).isZero();
            rig = rig.crash();
        }
    }

    @Test
    void aLongTaskAheadOfTheCulpritDoesNotEndProbation() {
        rig.publish("a", 5);
        rig = rig.crash().crash();
        for (int i = 0; i < 4; i++) {
            Job job = rig.start().get(0);
            rig.pass(5_000);
            rig.core.finish(job, rig.now);
        }

        rig.start();

        rig = rig.crash();
        rig.pass(500);
        assertThat(rig.start()).singleElement().matches(Job::suspected);
    }

    @Test
    void aGracefulStopIsNoStrike() {
        rig.publish("a");
        rig = rig.crash().crash();
        rig.start();

        assertThat(rig.handOver().start()).singleElement().matches(job -> !job.suspected());
    }

    @Test
    void aTaskThatRanOutOfMemoryIsTriedAtNoCostBesideTheOthers() {
        rig.publish("a", "b");
        rig.pass(500);
        rig.core.suspect(rig.start().get(0), rig.now);
        rig.publish("c");

        List<Job> jobs = rig.start();

        assertThat(offsets(jobs)).containsExactlyInAnyOrder(0L, 2L);
        assertThat(jobs)
                .filteredOn(Job::suspected)
                .singleElement()
                .returns(0L, Job::offset)
                .returns(0, Job::failures);
    }
}
