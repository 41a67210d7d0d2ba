package dev.sluice.bench.workload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class TallyTest {
    @Test
    void aPayloadIsTwoHundredBytesThatReadTheSameWithOrWithoutAParser() {
        Job job = Job.of(1_999_999, 42, 7).sentNow();

        assertThat(job.toJson()).hasSize(200);
        assertThat(Job.peek(job.toJson(), true))
                .isEqualTo(Job.parse(job.toJson()))
                .isEqualTo(job);
    }

    @Test
    void everyVariantHasPayloadsOfItsSize() {
        for (Variant variant : Variant.values()) {
            assertThat(new Jobs(Workload.NO_OP, variant, 1).next().toJson()).hasSize(variant.payloadBytes());
        }
    }

    @Test
    void theClockStopsOnlyAtTheLastTask() {
        Tally tally = new Tally(Workload.NO_OP, Variant.PLAIN, 2, true, 0);

        tally.handle(Job.of(0, 5, 0));
        assertThat(tally.clockStopped()).isNotDone();
        tally.handle(Job.of(1, 5, 1));

        assertThat(tally.clockStopped()).isDone();
        assertThat(tally.violation()).isEmpty();
    }

    @Test
    void aRepeatCannotStandInForALostTask() {
        Tally tally = new Tally(Workload.NO_OP, Variant.PLAIN, 2, false, 0);

        tally.handle(Job.of(0, 5, 0));
        tally.handle(Job.of(0, 5, 0));

        assertThat(tally.succeeded()).isEqualTo(1);
        assertThat(tally.violation()).contains("task 0 ran again after it had succeeded");
    }

    @Test
    void overtakingARetryBreaksKeyOrder() {
        Tally tally = new Tally(Workload.RETRY_STORM, Variant.PLAIN, 20, true, 0);

        assertThatThrownBy(() -> tally.handle(Job.of(0, 5, 0))).isInstanceOf(Tally.PlannedFailure.class);
        tally.handle(Job.of(1, 5, 1));

        assertThat(tally.violation()).contains("task 1 of key 5 started when 0 of them had succeeded");
    }
}
