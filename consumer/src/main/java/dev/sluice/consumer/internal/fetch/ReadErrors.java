package dev.sluice.consumer.internal.fetch;

import dev.sluice.common.internal.client.KafkaErrors;
import dev.sluice.consumer.internal.engine.Engine;
import dev.sluice.consumer.internal.observe.Problems;
import dev.sluice.consumer.internal.threads.Clock;
import java.util.List;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.apache.kafka.common.errors.InconsistentGroupProtocolException;
import org.apache.kafka.common.errors.InvalidSessionTimeoutException;
import org.apache.kafka.common.errors.UnsupportedAssignorException;
import org.apache.kafka.common.errors.UnsupportedVersionException;

/** Sorts Kafka's errors in reading, and reports those that waiting can cure for as long as they recur. One thread's. */
final class ReadErrors {
    static final long BACKOFF_MILLIS = 500;
    private static final long RECOVERED_MILLIS = 3_000;

    /** What no waiting can cure. */
    private static final List<Class<? extends Throwable>> FATAL = List.of(
            Error.class,
            Engine.Halted.class,
            FencedInstanceIdException.class,
            InvalidSessionTimeoutException.class,
            UnsupportedAssignorException.class,
            UnsupportedVersionException.class);

    private final String what;
    private final Clock clock;
    private final Problems.Source problem;
    private long failedAt = -1;

    ReadErrors(String what, Clock clock, Problems problems) {
        this.what = what;
        this.clock = clock;
        this.problem = problems.source(Problems.Kind.READ);
    }

    /** Throws the error if it is fatal. */
    void failed(RuntimeException error) {
        if (FATAL.stream().anyMatch(kind -> KafkaErrors.causedBy(error, kind))) {
            throw error;
        }
        failedAt = clock.millis();
        problem.report("cannot read " + what + ": " + explain(error));
    }

    /** Call after each round that brought no error. */
    void passed() {
        if (failedAt >= 0 && clock.millis() - failedAt > RECOVERED_MILLIS) {
            failedAt = -1;
            problem.clear();
        }
    }

    private static String explain(RuntimeException error) {
        // Usual in a group that is being taken over, where a killed consumer stays a member until its session ends.
        return KafkaErrors.causedBy(error, InconsistentGroupProtocolException.class)
                ? "its group has members with another partition.assignment.strategy or protocol; waiting for them to leave"
                : KafkaErrors.describe(error);
    }
}
