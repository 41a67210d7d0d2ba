package dev.sluice.consumer.internal.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.sluice.common.internal.wire.Control;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RateShareTest {
    @Test
    void theSharesAddUpToTheRateAndNobodyHasMoreWhileAnotherIsShort() {
        Random random = new Random(1);
        for (int round = 0; round < 2_000; round++) {
            double[] demands = random.doubles(1 + random.nextInt(6))
                    .map(d -> d < 0.3 ? 0 : d * d * 80)
                    .toArray();
            double[] shares = IntStream.range(0, demands.length)
                    .mapToDouble(i -> RateShare.fairShare(
                            100,
                            demands[i],
                            IntStream.range(0, demands.length)
                                    .filter(j -> j != i)
                                    .mapToDouble(j -> demands[j])
                                    .toArray()))
                    .toArray();

            assertThat(IntStream.range(0, shares.length)
                            .mapToDouble(i -> shares[i])
                            .sum())
                    .isCloseTo(100, within(1e-6));
            boolean anyShort = IntStream.range(0, shares.length).anyMatch(i -> shares[i] < demands[i]);
            boolean anySpare = IntStream.range(0, shares.length).anyMatch(i -> shares[i] > demands[i]);
            assertThat(anyShort && anySpare).isFalse();
        }
    }

    @Test
    void aLateFirstFetchDoesNotLengthenTheListeningAndANewLimitNeedsNone() {
        RateShare share = new RateShare(100);
        share.stored(7, 0);
        share.stored(9, 500);
        share.hear(new Control.Demand(share.farewell().worker(), 1_000), 550);
        share.adjust(600);
        assertThat(share.firstOffset()).isEqualTo(7);
        assertThat(share.share()).isZero();

        share.adjust(625);
        assertThat(share.share()).isEqualTo(100);

        share.limit(30);
        share.adjust(626);
        assertThat(share.share()).isEqualTo(30);
    }

    @Test
    void aWorkerTakesNothingUntilItHasHeardTheFleetAndTakesOverFromOneThatFallsSilent() {
        RateShare share = new RateShare(100);
        Control.Demand own = new Control.Demand(share.farewell().worker(), 1_000);
        share.hear(own, 0);
        share.adjust(100);
        assertThat(share.share()).isZero();

        share.hear(new Control.Demand("other", 1_000), 400);
        share.adjust(700);
        assertThat(share.share()).isEqualTo(50);

        share.hear(own, 2_000);
        share.adjust(2_500);
        assertThat(share.share()).isEqualTo(100);

        share.adjust(5_000);
        assertThat(share.share()).isZero();
    }
}
