package dev.sluice.common.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.common.internal.wire.RungProgress.Mark;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RungProgressTest {
    /** Never change it: later releases must read what this one stored. */
    private static final String FROZEN = "delay1 40 90 12 75,2030-03-01T07:30:00.000123Z,3,17,-559038737";

    private static final RungProgress PROGRESS = new RungProgress(
            40,
            90,
            12,
            List.of(new Mark(75, new DueOrder(Instant.parse("2030-03-01T07:30:00.000123Z"), 3, 17, 0xDEADBEEF))));

    @Test
    void theStoredFormIsFrozen() {
        assertThat(PROGRESS.format()).isEqualTo(FROZEN);
        assertThat(RungProgress.parse(40, FROZEN)).isEqualTo(PROGRESS);
        assertThat(RungProgress.parse(40, FROZEN + ";sluice.mail 1900000000000"))
                .isEqualTo(PROGRESS);
    }

    /** A commit counts the others as moved once they are read. */
    @ParameterizedTest
    @CsvSource({"0,8500", "1,8500", "2,10000", "3,16000", "4,40000", "5,132000", "6,492000"})
    void soIsWhichTasksGoHomeFromARung(int rung, long longestDelay) {
        assertThat(DelayLadder.isLastRung(rung, 1_000, 1_000 + longestDelay)).isTrue();
        assertThat(DelayLadder.isLastRung(rung, 1_000, 1_001 + longestDelay)).isFalse();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "delay2 40 90 12",
                "delay1 41 90 12",
                "delay1 40 39 0",
                "delay1 40 ninety 12",
                "delay1 40 90 12 75,yesterday,3,17,1",
                "delay1 40 90 12 75,2030-03-01T07:30:00Z",
                "delay1 40 90 12 91,2030-03-01T07:30:00Z,3,17,1"
            })
    void anyOtherMetadataLeavesOnlyTheOffset(String metadata) {
        assertThat(RungProgress.parse(40, metadata)).isEqualTo(RungProgress.at(40));
    }

    @Test
    void aLogThatWasCutIsReadFromWhereNothingCanBeMissed() {
        assertThat(PROGRESS.within(0, 100).remaining(100)).isEqualTo(22);
        assertThat(PROGRESS.within(50, 100)).isEqualTo(new RungProgress(50, 90, 12, PROGRESS.marks()));
        assertThat(PROGRESS.within(95, 100)).isEqualTo(RungProgress.at(95));
        assertThat(PROGRESS.within(0, 60)).isEqualTo(RungProgress.at(40));
        assertThat(PROGRESS.within(5, 30)).isEqualTo(RungProgress.at(5));
    }
}
