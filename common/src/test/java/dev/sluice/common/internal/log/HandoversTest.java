package dev.sluice.common.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.common.internal.checkpoint.Checkpoint;
import dev.sluice.common.internal.checkpoint.Checkpoint.Load;
import dev.sluice.common.internal.checkpoint.Checkpoint.Marks;
import dev.sluice.common.internal.checkpoint.Checkpoint.Summary;
import dev.sluice.common.internal.wire.HandoverRecord;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class HandoversTest {
    private final Handovers handovers = new Handovers();
    private long now;

    @Test
    void theLatestReportStandsThoughAnEarlierOneIsWrittenAgain() {
        report(1, 1, "a", 2);
        report(1, 2, "a", 0);
        report(1, 1, "a", 2);

        assertThat(standing(1).isOver()).isTrue();
        assertThat(standing(1).abandoned()).isFalse();
    }

    @Test
    void onlyProbesInARowAbandonAHandover() {
        report(1, 1, "a", 1);
        probe(Handovers.FATAL_PROBES - 1, 1L, 2L);
        report(1, 2, "a", 1);
        probe(Handovers.FATAL_PROBES - 1, 1L);
        assertThat(List.of(standing(1), standing(2))).noneMatch(Handovers.Standing::isOver);

        probe(1, 1L, 2L);
        assertThat(List.of(standing(1), standing(2))).allMatch(Handovers.Standing::abandoned);
    }

    @Test
    void aLateReportDoesNotReviveAnAbandonedHandover() {
        probe(Handovers.FATAL_PROBES, 1L);
        report(1, 1, "a", 1);

        assertThat(standing(1).abandoned()).isTrue();
    }

    @Test
    void aWorkerThatComesBackAfterTheErasureStillLearnsThatItWasAbandoned() {
        probe(Handovers.FATAL_PROBES, 1L);
        handovers.apply(new HandoverRecord.Erased(0, 1).key(), null, 0);
        report(1, 1, "a", 1);

        assertThat(standing(1).abandoned()).isTrue();
    }

    @Test
    void anErasureRemovesOnlyItsOwnHandover() {
        report(1, 1, "a", 1);
        report(2, 1, "b", 1);
        Map<Long, Handovers.Standing> before = handovers.of(0);
        apply(new HandoverRecord.Erased(0, 1));
        apply(new HandoverRecord.Erased(1, 2));

        assertThat(handovers.of(0)).containsOnlyKeys(2L);
        assertThat(before).containsOnlyKeys(1L, 2L);
    }

    @Test
    void theListenerHearsOnlyOfHandovers() {
        var calls = new AtomicInteger();
        handovers.onChange(calls::incrementAndGet);
        handovers.apply("rate/a".getBytes(UTF_8), null, 0);
        report(1, 1, "a", 1);

        assertThat(calls).hasValue(1);
    }

    @Test
    void runningTasksAreThoseOfRecentReportsThatStand() {
        report(1, 1, "silent", 1);
        now = 100;
        report(2, 1, "a", 2);
        report(3, 1, "a", 3);
        report(4, 1, "done", 0);
        report(5, 1, "abandoned", 1);
        probe(Handovers.FATAL_PROBES, 5L);

        assertThat(handovers.running(0, 50)).isEqualTo(Map.of("a", 5L));
    }

    private void report(long id, long sequence, String worker, int running) {
        var none = new Marks(0, 0, 0, -1);
        var summary = new Summary(none, none, true, 0, 0, running, running, 0, 0, Load.NONE);
        apply(new HandoverRecord.Report(
                0, id, sequence, worker, new Checkpoint(summary, List.of(), List.of(), List.of())));
    }

    private void probe(int times, Long... ids) {
        for (int i = 0; i < times; i++) {
            apply(new HandoverRecord.Probe(0, Set.of(ids)));
        }
    }

    private void apply(HandoverRecord record) {
        handovers.apply(record.key(), record.value(), now);
    }

    private Handovers.Standing standing(long id) {
        return handovers.of(0).get(id);
    }
}
