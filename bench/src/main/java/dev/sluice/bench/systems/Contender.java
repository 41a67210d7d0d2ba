package dev.sluice.bench.systems;

import dev.sluice.bench.workload.Tally;
import dev.sluice.bench.workload.Variant;
import dev.sluice.bench.workload.Workload;
import java.util.Locale;

/** The systems in the table. Each is loaded only in the JVM that runs it. */
public enum Contender {
    SLUICE,
    BARE,
    /** Not a program, but the limit that the workload sets. */
    BOUND,
    PARALLEL_CONSUMER,
    SPRING_KAFKA,
    SHARE_CONSUMER;

    public boolean runs(Workload workload) {
        boolean consuming = workload != Workload.PUBLISH;
        return switch (this) {
            case SLUICE -> true;
            case BARE -> !workload.waits() && workload != Workload.CPU;
            case BOUND -> false;
            case PARALLEL_CONSUMER -> consuming;
            case SPRING_KAFKA -> consuming && workload.ordered();
            // These two are about what key order costs.
            case SHARE_CONSUMER -> consuming && workload != Workload.SKEWED && workload != Workload.RETRY_STORM;
        };
    }

    public boolean keepsOrder(Workload workload, Variant variant) {
        return this != SHARE_CONSUMER && workload.ordered() && variant.ordered();
    }

    /** Sets the system going on its own threads. */
    public AutoCloseable start(Setup setup, Tally tally) {
        boolean publishing = setup.workload() == Workload.PUBLISH;
        return switch (this) {
            case SLUICE -> publishing ? Sluice.publish(setup, tally) : Sluice.consume(setup, tally);
            case BARE -> publishing ? Bare.publish(setup, tally) : Bare.consume(setup, tally);
            case BOUND -> throw new IllegalStateException("the bound is computed");
            case PARALLEL_CONSUMER -> ParallelConsumer.consume(setup, tally);
            case SPRING_KAFKA -> SpringKafka.consume(setup, tally);
            case SHARE_CONSUMER -> ShareConsumers.consume(setup, tally);
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
