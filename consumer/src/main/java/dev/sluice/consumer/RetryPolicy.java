package dev.sluice.consumer;

import dev.sluice.common.internal.check.Checks;
import io.github.resilience4j.core.IntervalFunction;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** How often a task is tried, and how long it waits in between. Immutable: each setter returns a copy. */
public final class RetryPolicy {
    private static final RetryPolicy DEFAULTS = new RetryPolicy(10, Duration.ofSeconds(1), null);
    private static final Duration DEFAULT_CAP = Duration.ofMinutes(5);
    private static final double JITTER = 1.25;
    /** Doubling this often passes any cap. */
    private static final int MAX_DOUBLINGS = 40;

    private final int maxAttempts;
    private final Duration backoff;
    private final @Nullable Duration maxBackoff;

    private RetryPolicy(int maxAttempts, Duration backoff, @Nullable Duration maxBackoff) {
        this.maxAttempts = (int) Checks.between("max attempts", maxAttempts, 1, Integer.MAX_VALUE);
        this.backoff = Checks.delay("backoff", backoff);
        this.maxBackoff = maxBackoff;
    }

    /** 10 attempts, with waits from 1 s doubling to 5 min. */
    public static RetryPolicy defaults() {
        return DEFAULTS;
    }

    /** The first attempt included, so 1 means no retry. */
    public RetryPolicy maxAttempts(int maxAttempts) {
        return new RetryPolicy(maxAttempts, backoff, maxBackoff);
    }

    public int maxAttempts() {
        return maxAttempts;
    }

    /** The wait after the first failure. */
    public RetryPolicy backoff(Duration backoff) {
        return new RetryPolicy(maxAttempts, backoff, maxBackoff);
    }

    /** No wait is longer. Unless this is set, waits grow to 5 min, or stay at a backoff that is longer. */
    public RetryPolicy maxBackoff(Duration maxBackoff) {
        return new RetryPolicy(maxAttempts, backoff, Checks.delay("max backoff", maxBackoff));
    }

    /** A random wait after this attempt: up to a quarter over the doubled backoff, or a fifth under the cap. */
    public Duration waitAfter(int attempt) {
        long longest = maxBackoff != null
                ? maxBackoff.toMillis()
                : Math.max(DEFAULT_CAP.toMillis(), (long) Math.ceil(backoff.toMillis() * JITTER));
        // Resilience4j's own jitter is applied before its cap, which would leave none at the cap.
        long cap = (long) (longest / JITTER);
        if (backoff.toMillis() < 1 || cap < 1) {
            return Duration.ZERO;
        }
        long least = IntervalFunction.ofExponentialBackoff(backoff.toMillis(), 2, cap)
                .apply(Math.min(attempt, MAX_DOUBLINGS));
        long jittered = IntervalFunction.ofRandomized(least, (JITTER - 1) / 2).apply(1);
        return Duration.ofMillis(Math.min(longest, jittered + (long) (least * (JITTER - 1) / 2)));
    }
}
