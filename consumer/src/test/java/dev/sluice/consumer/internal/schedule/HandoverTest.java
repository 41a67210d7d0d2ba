package dev.sluice.consumer.internal.schedule;

import static dev.sluice.consumer.internal.schedule.Rig.offsets;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.common.internal.checkpoint.Checkpoint;
import java.util.List;
import org.junit.jupiter.api.Test;

class HandoverTest {
    private final Rig rig = new Rig(4, Rig.ROOMY);

    @Test
    void aTaskRevokedBeforeItStartsIsLeftForTheNextOwner() {
        rig.publish("a", "b");
        rig.read();
        rig.core.finish(rig.core.take(0), 0);

        Rig next = rig.handOver();

        assertThat(rig.core.take(0)).isNull();
        assertThat(next.runAll()).containsExactly(1L);
    }

    @Test
    void aHandlerThatFinishesAfterItsPartitionWasLostChangesNoCommit() {
        rig.publish("a", "a", "b");
        List<Job> stale = rig.start();
        rig.core.drop(rig.partition, rig.now);
        rig.assign(rig.stored);
        assertThat(rig.start()).as("their keys are still running").isEmpty();
        Checkpoint before = rig.partition.checkpoint(false, 0, 0);

        rig.core.finish(stale.get(0), 0);
        rig.core.forward(stale.get(1), 0);
        assertThat(stale.get(1).isOwned()).isFalse();

        assertThat(rig.partition.checkpoint(false, 0, 0).queueRanges()).isEqualTo(before.queueRanges());
        assertThat(rig.runAll()).containsExactlyInAnyOrder(0L, 1L, 2L);
        assertThat(rig.queue.buffer.jobs).isZero();
    }

    @Test
    void laterTasksOfAKeyWaitForItsRetryAcrossRestarts() {
        rig.publish("stock", "stock", "other");
        assertThat(rig.run(10, job -> job.offset() == 0)).containsExactly(2L);

        Rig next = rig.handOver().crash();
        assertThat(next.runAll()).isEmpty();
        next.pass(3_600_000);

        List<Job> retried = next.start();
        assertThat(offsets(retried)).containsExactly(0L);
        assertThat(retried.get(0).failures()).isEqualTo(1);
        next.core.finish(retried.get(0), next.now);
        assertThat(next.runAll()).containsExactly(1L);
    }

    @Test
    void aWorkerThatWakesPastItsLeaseStartsNothing() {
        rig.publish("a");
        rig.read();

        assertThat(rig.core.hasWork(9_999)).isTrue();
        assertThat(rig.core.hasWork(10_000)).isFalse();
        assertThat(rig.core.take(10_000)).isNull();
    }

    @Test
    void aStragglerMakesNothingAfterItRunAgain() {
        rig.publish("slow");
        rig.start();
        rig.publish("quick", 5_000);
        assertThat(rig.runAll()).hasSize(5_000);
        rig.commit();

        assertThat(rig.crash().runAll()).containsExactly(0L);
    }

    @Test
    void aForwardedTaskIsUnfinishedUntilItsNextHomeIsAcknowledged() {
        rig.publish("a", "a");
        Job job = rig.start().get(0);
        rig.core.forward(job, 0);
        rig.commit();

        assertThat(rig.start()).isEmpty();
        assertThat(rig.crash().runAll()).containsExactly(0L, 1L);
        rig.core.forwarded(job, 0);
        assertThat(rig.handOver().runAll()).containsExactly(1L);
    }

    @Test
    void anInheritedTaskThatWasCompactedAwayLeavesTheNextCommit() {
        rig.publish("a");
        rig.read();
        Rig next = rig.handOver();
        next.log.clear();

        next.read();

        assertThat(next.partition.unfinished()).isZero();
        assertThat(next.partition.hasUncommitted()).isTrue();
    }

    @Test
    void switchingOrderingOnRepeatsNothingThatFinishedBetweenTwoStragglers() {
        rig.publishLoose("a");
        rig.publish("a");
        rig.publishLoose("a");
        rig.core.finish(rig.start().get(1), 0);

        // The first owner with the new setting only reads them, so the second must be warned as well.
        Rig first = rig.handOver(true);
        first.read();
        Rig second = first.handOver();
        second.run(10, job -> true);
        Rig third = second.handOver();
        third.pass(3_600_000);

        assertThat(third.runAll()).containsExactly(0L, 2L);
    }

    @Test
    void switchingOrderingOnRepeatsNothingThatFinishedBesideARetryingKey() {
        rig.publish("a");
        rig.publishLoose("a");
        rig.publish("a");
        assertThat(rig.run(10, job -> job.offset() == 0)).containsExactly(1L);

        Rig next = rig.handOver(true).handOver(false).handOver(true);
        next.pass(3_600_000);

        assertThat(next.runAll()).containsExactly(0L, 2L);
    }

    @Test
    void switchingOrderingOffLosesNoTaskThatIsParkedAgain() {
        Rig ordering = new Rig(4, Rig.TIGHT).handOver(true);
        ordering.publish("a", "a");
        ordering.publishLoose("a");
        ordering.run(10, job -> true);

        Rig next = ordering.handOver(false);
        next.pass(3_600_000);
        next.publish("a", 100);
        assertThat(next.run(500, job -> job.offset() == 1)).containsExactly(0L);
        assertThat(next.partition.parking.lanes).isEqualTo(1);
        next.pass(3_600_000);

        assertThat(next.runAll()).hasSize(102).contains(2L);
    }
}
