package dev.sluice.common.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;

class DelayLadderTest {
    private static final long NOW = 1_700_000_000_000L;
    private static final long MONTH = 31 * 86_400_000L;

    @Property(seed = "1")
    void aTaskArrivesExactlyWhenDueInAFewHops(@ForAll @LongRange(min = 1, max = MONTH) long delay) {
        long due = NOW + delay;
        long at = NOW;
        for (int hops = 0; at < due; hops++) {
            assertThat(hops).isLessThan(40);
            at = DelayLadder.releaseAt(DelayLadder.rungFor(due - at), at, due);
        }

        assertThat(at).isEqualTo(due);
    }

    @Property(seed = "2")
    void aRungHoldsEveryTaskEquallyLongSoItsHeadIsAlwaysFirst(@ForAll @LongRange(min = 500, max = MONTH) long delay) {
        int rung = DelayLadder.rungFor(delay);

        assertThat(DelayLadder.releaseAt(rung, NOW, NOW + delay))
                .isEqualTo(DelayLadder.releaseAt(rung, NOW, Long.MAX_VALUE));
    }

    @Test
    void everyDelayHasARung() {
        assertThat(DelayLadder.rungFor(-1)).isZero();
        assertThat(DelayLadder.rungFor(499)).isZero();
        assertThat(DelayLadder.rungFor(Long.MAX_VALUE)).isEqualTo(DelayLadder.RUNGS - 1);
    }

    @Test
    void storedTasksKeepTheirWaits() {
        assertThat(IntStream.range(0, DelayLadder.RUNGS).mapToLong(rung -> DelayLadder.releaseAt(rung, 0, MONTH)))
                .containsExactly(
                        500L,
                        500L,
                        2_000L,
                        8_000L,
                        32_000L,
                        128_000L,
                        512_000L,
                        2_048_000L,
                        8_192_000L,
                        32_768_000L,
                        131_072_000L,
                        524_288_000L);
    }
}
