package dev.sluice.consumer;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.LongSummaryStatistics;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RetryPolicyTest {
    @ParameterizedTest
    @CsvSource({"1, 1000, 1250", "2, 2000, 2500", "5, 16000, 20000", "10, 240000, 300000", "2147483647, 240000, 300000"
    })
    void waitsDoubleWithJitterAlsoAtTheCap(int attempt, long least, long most) {
        LongSummaryStatistics waits = waits(RetryPolicy.defaults(), attempt);

        assertThat(waits.getMin()).isGreaterThanOrEqualTo(least);
        assertThat(waits.getMax()).isLessThanOrEqualTo(most);
        assertThat(waits.getMax() - waits.getMin()).isGreaterThan((most - least) / 2);
    }

    @Test
    void aBackoffAboveTheDefaultCapIsNotCutShort() {
        var policy = RetryPolicy.defaults().backoff(Duration.ofHours(1));

        assertThat(waits(policy, 1).getMin()).isGreaterThanOrEqualTo(3_600_000);
    }

    @Test
    void aCapBelowTheBackoffWinsInEitherOrder() {
        Duration cap = Duration.ofMillis(100);
        Duration backoff = Duration.ofSeconds(2);

        assertThat(waits(RetryPolicy.defaults().maxBackoff(cap).backoff(backoff), 1)
                        .getMax())
                .isLessThanOrEqualTo(100);
        assertThat(waits(RetryPolicy.defaults().backoff(backoff).maxBackoff(cap), 1)
                        .getMax())
                .isLessThanOrEqualTo(100);
    }

    @Test
    void noBackoffMeansNoWait() {
        assertThat(RetryPolicy.defaults().backoff(Duration.ZERO).waitAfter(7)).isZero();
    }

    private static LongSummaryStatistics waits(RetryPolicy policy, int attempt) {
        return LongStream.range(0, 500)
                .map(i -> policy.waitAfter(attempt).toMillis())
                .summaryStatistics();
    }
}
