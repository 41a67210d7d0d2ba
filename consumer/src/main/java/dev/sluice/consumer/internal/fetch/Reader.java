package dev.sluice.consumer.internal.fetch;

import dev.sluice.common.SluiceException;
import dev.sluice.common.internal.client.KafkaErrors;
import dev.sluice.consumer.internal.engine.Engine;
import dev.sluice.consumer.internal.observe.Problems;
import dev.sluice.consumer.internal.threads.Service;
import java.util.List;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.apache.kafka.common.errors.InconsistentGroupProtocolException;
import org.apache.kafka.common.errors.InvalidSessionTimeoutException;
import org.apache.kafka.common.errors.UnsupportedAssignorException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.apache.kafka.common.errors.WakeupException;

/** A thread around one consumer. It outlasts Kafka's errors, and reports them for as long as they recur. */
abstract class Reader extends Service {
    private static final long BACKOFF_MILLIS = 500;
    private static final long RECOVERED_MILLIS = 3_000;

    /** What no waiting can cure. */
    private static final List<Class<? extends Throwable>> FATAL = List.of(
            Error.class,
            Engine.Halted.class,
            FencedInstanceIdException.class,
            InvalidSessionTimeoutException.class,
            UnsupportedAssignorException.class,
            UnsupportedVersionException.class);

    final Shared shared;
    private final String topic;
    private final Problems.Source problem;
    private long failedAt = -1;

    Reader(String role, String topic, Shared shared) {
        super("sluice-" + role + "-" + topic, shared.supervisor());
        this.shared = shared;
        this.topic = topic;
        this.problem = shared.problems().source(Problems.Kind.READ);
    }

    abstract void read();

    /** Called after an error that is to be waited out. */
    void failed() {}

    @Override
    protected final void step() {
        try {
            read();
            if (failedAt >= 0 && shared.clock().millis() - failedAt > RECOVERED_MILLIS) {
                failedAt = -1;
                problem.clear();
            }
        } catch (WakeupException e) {
            // Something changed, and the next step sees it.
        } catch (KafkaException | SluiceException e) {
            // The latter comes from making a consumer, as while no broker's name resolves.
            if (isStopped() || FATAL.stream().anyMatch(kind -> KafkaErrors.causedBy(e, kind))) {
                throw e;
            }
            failedAt = shared.clock().millis();
            problem.report("cannot read topic " + topic + ": " + explain(e));
            failed();
            rest(BACKOFF_MILLIS);
        }
    }

    private static String explain(RuntimeException error) {
        // Usual in a group that is being taken over, where a killed consumer stays a member until its session ends.
        return KafkaErrors.causedBy(error, InconsistentGroupProtocolException.class)
                ? "its group has members with another partition.assignment.strategy or protocol; waiting for them to leave"
                : KafkaErrors.describe(error);
    }
}
