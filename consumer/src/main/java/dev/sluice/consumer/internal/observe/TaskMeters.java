package dev.sluice.consumer.internal.observe;

import dev.sluice.common.DeadReason;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;

/** The meters of one task type. All exist from the start, so that the first dead letter shows as an increase. */
public final class TaskMeters {
    private static final Duration[] BUCKETS = LongStream.of(
                    1, 5, 10, 25, 50, 100, 250, 500, 1_000, 2_500, 5_000, 10_000, 30_000, 60_000, 300_000, 1_800_000)
            .mapToObj(Duration::ofMillis)
            .toArray(Duration[]::new);

    private final String queue;
    private final Counter succeeded;
    private final Counter retried;
    private final Counter postponed;
    private final Counter interrupted;
    private final Counter cancelled;
    private final Counter dead;
    private final Map<DeadReason, Counter> deadBy = new EnumMap<>(DeadReason.class);
    private final Timer waited;
    private final Timer ran;

    /** The type is the handler's, never a record's, so publishers cannot add series. */
    public TaskMeters(MeterRegistry registry, String queue, String type) {
        this.queue = queue;
        Tags tags = Tags.of("queue", queue, "type", type);
        succeeded = outcome(registry, tags, "succeeded");
        retried = outcome(registry, tags, "retried");
        postponed = outcome(registry, tags, "postponed");
        interrupted = outcome(registry, tags, "interrupted");
        cancelled = outcome(registry, tags, "cancelled");
        dead = outcome(registry, tags, "dead");
        for (DeadReason reason : DeadReason.values()) {
            deadBy.put(
                    reason,
                    Counter.builder("sluice.dead.letters")
                            .description("Dead letters written, by reason")
                            .tags(tags.and("reason", reason.label()))
                            .register(registry));
        }
        waited = timer(registry, tags, "sluice.task.wait", "Time from a record's timestamp to its first attempt");
        ran = timer(registry, tags, "sluice.task.run", "Time that an attempt ran");
    }

    public String queue() {
        return queue;
    }

    public void succeeded() {
        succeeded.increment();
    }

    public void retried() {
        retried.increment();
    }

    public void postponed() {
        postponed.increment();
    }

    public void interrupted() {
        interrupted.increment();
    }

    public void cancelled() {
        cancelled.increment();
    }

    public void dead(DeadReason reason) {
        dead.increment();
        Objects.requireNonNull(deadBy.get(reason)).increment();
    }

    /** A negative wait is not recorded. */
    public void timed(long waitMillis, long runNanos) {
        if (waitMillis >= 0) {
            waited.record(waitMillis, TimeUnit.MILLISECONDS);
        }
        ran.record(runNanos, TimeUnit.NANOSECONDS);
    }

    private static Counter outcome(MeterRegistry registry, Tags tags, String outcome) {
        return Counter.builder("sluice.tasks")
                .description("Attempts that ended, by outcome")
                .tags(tags.and("outcome", outcome))
                .register(registry);
    }

    private static Timer timer(MeterRegistry registry, Tags tags, String name, String description) {
        return Timer.builder(name)
                .description(description)
                .tags(tags)
                .serviceLevelObjectives(BUCKETS)
                .register(registry);
    }
}
