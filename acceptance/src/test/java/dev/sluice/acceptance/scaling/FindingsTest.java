package dev.sluice.acceptance.scaling;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.acceptance.processes.Journal.Entry;
import dev.sluice.acceptance.processes.Journal.Step;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class FindingsTest {
    private static final long SECOND = 1_000_000_000;
    private static final List<Traffic.Sent> LONG_AND_QUICK = List.of(
            new Traffic.Sent(0, false, new CompletableFuture<>()),
            new Traffic.Sent(SECOND, true, new CompletableFuture<>()));

    @Test
    void aLongTaskThatOutlivesAStopBesideAPromptQuickOnePasses() {
        assertThat(judge(ran(0, 0, 180), ran(1, 4, 5)).passed()).isTrue();
    }

    @Test
    void aRepeatALossALateStartAndARunThatMetNoStopEachFail() {
        assertThat(judge(ran(0, 0, 180), ran(1, 1, 2), ran(1, 2, 3)).notOnce()).containsExactly(1);
        assertThat(judge(ran(0, 0, 180)).passed()).isFalse();
        assertThat(judge(ran(0, 0, 180), ran(1, 5, 6)).passed()).isFalse();
        assertThat(judge(ran(0, 0, 9), ran(1, 1, 2)).passed()).isFalse();
    }

    private static Findings judge(Findings.Life... lives) {
        return Findings.of(LONG_AND_QUICK, List.of(lives));
    }

    /** On a worker that is stopped after 10 s. */
    private static Findings.Life ran(int task, int from, int to) {
        return new Findings.Life(
                List.of(
                        new Entry(from * SECOND, task, 1, Step.STARTED),
                        new Entry(to * SECOND, task, 1, Step.SUCCEEDED)),
                10 * SECOND);
    }
}
