package dev.sluice.consumer;

import dev.sluice.consumer.run.Policy;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Settings for one task type. What is not set here comes from the worker's builder. */
public final class TypeOptions {
    private @Nullable RetryPolicy retry;
    private @Nullable Duration timeout;
    private @Nullable Ordering ordering;

    TypeOptions() {}

    public TypeOptions retry(RetryPolicy retry) {
        this.retry = Objects.requireNonNull(retry, "retry");
        return this;
    }

    /** How long one attempt may run. */
    public TypeOptions timeout(Duration timeout) {
        this.timeout = Checks.positive("timeout", timeout);
        return this;
    }

    public TypeOptions ordering(Ordering ordering) {
        this.ordering = Objects.requireNonNull(ordering, "ordering");
        return this;
    }

    Policy over(Policy defaults) {
        return new Policy(
                Objects.requireNonNullElse(retry, defaults.retry()),
                Objects.requireNonNullElse(timeout, defaults.timeout()),
                Objects.requireNonNullElse(ordering, defaults.ordering()));
    }
}
