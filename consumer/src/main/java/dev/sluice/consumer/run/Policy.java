package dev.sluice.consumer.run;

import dev.sluice.consumer.Ordering;
import dev.sluice.consumer.RetryPolicy;
import java.time.Duration;

/** The settings in force for one task type. */
public record Policy(RetryPolicy retry, Duration timeout, Ordering ordering) {}
