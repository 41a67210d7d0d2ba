package dev.sluice.consumer.internal.schedule;

import static dev.sluice.consumer.internal.schedule.Rig.offsets;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** CrashWatch and quarantine. */
class CrashTest {
    private Rig rig = new Rig(4, Rig.ROOMY);

    @Test
    void theSixthStartCondemnsTheKillerAndNoOther() {
        rig.publish("a", "killer", "b", "c", "d");
        List<Long> condemned = new ArrayList<>();
        int starts = 1;
        for (List<Job> jobs = rig.start(); !jobs.isEmpty(); jobs = rig.start()) {
            if (jobs.stream().anyMatch(job -> rig.hasKey(job, "killer") && !job.condemned())) {
                rig = rig.crash();
                assertThat(++starts).isLessThanOrEqualTo(6);
            } else {
                jobs.stream().filter(Job::condemned).forEach(job -> condemned.add(job.offset()));
                jobs.forEach(job -> rig.core.finish(job, rig.now));
            }
        }

        assertThat(condemned).containsExactly(1L);
        assertThat(rig.partition.unfinished()).isZero();
    }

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
            assertThat(rig.start()).hasSize(4).noneMatch(Job::alone);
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

        assertThat(rig.crash().start()).singleElement().matches(Job::alone);
    }

    @Test
    void innocentSuspectsRunOneAtATimeAndThenFullConcurrencyReturns() {
        rig.publish("a", "b", "c", "d");
        makeSuspects();
        rig.publish("a", "b", "c", "d");

        for (int i = 0; i < 4; i++) {
            List<Job> jobs = rig.start();
            assertThat(jobs).singleElement().matches(Job::alone).matches(job -> !job.condemned());
            rig.core.finish(jobs.get(0), 0);
        }

        assertThat(offsets(rig.start())).containsExactlyInAnyOrder(4L, 5L, 6L, 7L);
    }

    @Test
    void nothingStartsWhileACommitStillNamesARevokedSuspect() {
        rig.publish("a");
        makeSuspects();
        rig.read();
        assertThat(rig.core.take(0)).isNull();
        rig.commit();

        rig.core.close(rig.partition, rig.now);

        assertThat(rig.core.isIsolating()).isTrue();
        rig.commit();
        assertThat(rig.core.isIsolating()).isFalse();
        assertThat(rig.stored.held()).singleElement().matches(held -> !held.noted());
    }

    @Test
    void aGracefulStopIsNoStrike() {
        rig.publish("a");
        rig = rig.crash().crash();
        rig.start();

        assertThat(rig.handOver().start()).singleElement().matches(job -> !job.alone());
    }

    @Test
    void aTaskThatRanOutOfMemoryRunsAgainAloneAtNoCost() {
        rig.publish("a", "b");
        List<Job> jobs = rig.start();
        rig.core.suspect(jobs.get(0), 0);
        assertThat(rig.start()).isEmpty();

        rig.core.finish(jobs.get(1), 0);

        assertThat(rig.start()).singleElement().matches(Job::alone).returns(0, Job::failures);
    }

    private void makeSuspects() {
        rig = rig.crash().crash();
        rig.start();
        rig = rig.crash();
    }
}
