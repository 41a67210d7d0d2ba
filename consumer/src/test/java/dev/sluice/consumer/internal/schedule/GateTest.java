package dev.sluice.consumer.internal.schedule;

import static dev.sluice.consumer.internal.schedule.Rig.offsets;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.common.internal.checkpoint.Checkpoint;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Limits, pauses and cancellations that reach a task which is already on its way. */
class GateTest {
    private Rig rig = new Rig(4, Rig.ROOMY);

    @Test
    void aLowerLimitCutsABatchThatIsBeingGathered() {
        Gate gate = rig.gateAll(100, 10);
        rig.publish("a", "b", "c", "d");
        assertThat(rig.start()).isEmpty();

        gate.limit(2, 0);

        assertThat(rig.start()).hasSize(1);
        assertThat(rig.core.running()).hasSize(2);
    }

    @Test
    void aTypeThatIsPausedWhileItsTaskWaitsForACommitDoesNotStart() {
        rig.publish("a");
        rig = rig.crash().crash();
        rig.read();
        assertThat(rig.core.take(0)).isNull();

        Gate gate = rig.gateAll(0, 1);
        assertThat(rig.start()).isEmpty();

        gate.limit(1, 0);
        assertThat(offsets(rig.start())).containsExactly(0L);
    }

    @Test
    void aSuspectInAPausedQueueGivesUpThePool() {
        rig.publish("a");
        rig.core.suspect(rig.start().get(0), 0);
        assertThat(rig.core.take(0)).isNull();

        rig.queue.pause(true);
        assertThat(rig.start()).isEmpty();
        assertThat(rig.core.isIsolating()).isFalse();

        rig.queue.pause(false);
        assertThat(rig.start()).singleElement().matches(Job::alone);
    }

    @Test
    void aRetryThatIsCancelledWhileAnOrphanBlocksItsKeyDoesNotSleepOn() {
        rig.publish("a");
        Job orphan = rig.start().get(0);
        Rig other = rig.crash();
        other.run(10, job -> true);
        Checkpoint retrying = other.handOver().stored;
        rig.core.drop(rig.partition, 0);
        rig.assign(retrying);

        rig.queue.wakeEarly(id -> true, 0);
        assertThat(rig.start()).isEmpty();
        rig.core.putBack(orphan, 0);

        assertThat(rig.runAll()).isEqualTo(List.of(0L));
    }
}
