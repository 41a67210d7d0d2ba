package dev.sluice.consumer.internal.delay;

import dev.sluice.common.Fleet;
import dev.sluice.common.NameTakenException;
import dev.sluice.common.internal.client.KafkaErrors;
import dev.sluice.consumer.internal.delay.TaskWriter.Failure;
import dev.sluice.consumer.internal.observe.Problems;
import dev.sluice.consumer.internal.write.Writers;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.GroupAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Says what keeps one delay topic's tasks from moving. */
final class MoveProblems {
    private static final Logger LOG = LoggerFactory.getLogger(MoveProblems.class);

    private final Fleet host;
    private final boolean guest;
    private final MeterRegistry metrics;
    private final Problems.Source reading;
    private final Problems.Source writing;
    private final Problems.Source refused;
    private final Problems.Source committing;
    private long refusedUntil;
    private boolean warned;

    MoveProblems(Fleet host, boolean guest, Problems problems, MeterRegistry metrics) {
        this.host = host;
        this.guest = guest;
        this.metrics = metrics;
        this.reading = problems.source(Problems.Kind.READ);
        this.writing = problems.source(Problems.Kind.FORWARD);
        this.refused = problems.source(Problems.Kind.FORWARD);
        this.committing = problems.source(Problems.Kind.COMMIT);
        List.of(host.queue(), host.readyTopic(), host.delayTopic()).forEach(this::failures);
    }

    /** Whether the error only means that the default fleet's delay topic is not there, or not for this fleet. */
    boolean keepsGuestOut(Throwable error) {
        if (guest && !warned && KafkaErrors.causedBy(error, GroupAuthorizationException.class)) {
            warned = true;
            LOG.warn(
                    "cannot use group {}: {}; delayed tasks reach this fleet only while the default fleet runs",
                    host.delayGroup(),
                    KafkaErrors.describe(error));
        }
        return guest
                && (KafkaErrors.causedBy(error, UnknownTopicOrPartitionException.class)
                        || KafkaErrors.causedBy(error, AuthorizationException.class)
                        || KafkaErrors.causedBy(error, NameTakenException.class));
    }

    void cannotRead(Throwable error) {
        reading.report("cannot read topic " + host.delayTopic() + " or its group " + host.delayGroup() + ": "
                + KafkaErrors.describe(error) + "; delayed tasks wait meanwhile");
    }

    void read() {
        reading.clear();
    }

    void cannotCommit(Throwable error) {
        committing.report("cannot commit to group " + host.delayGroup() + ": " + KafkaErrors.describe(error)
                + "; delayed tasks wait meanwhile");
    }

    void committed() {
        committing.clear();
    }

    /** A task that was refused is reported until {@code refusedUntil}, by when it has been tried again. */
    void cannotWrite(List<Failure> failures, long refusedUntil) {
        failures.forEach(failure -> failures(failure.topic()).increment());
        failures.stream().filter(Failure::isRefusal).findFirst().ifPresent(failure -> {
            refused.report(describe(failure));
            this.refusedUntil = refusedUntil;
        });
        failures.stream()
                .filter(failure -> !failure.isRefusal())
                .findFirst()
                .ifPresent(failure -> writing.report(describe(failure)));
    }

    void written() {
        writing.clear();
    }

    void expire(long now) {
        if (now >= refusedUntil) {
            refused.clear();
        }
    }

    void clear() {
        List.of(reading, writing, refused, committing).forEach(Problems.Source::clear);
    }

    private static String describe(Failure failure) {
        String fix = failure.isTooLarge()
                ? "raise the topic's max.message.bytes"
                : failure.isRefusal()
                        ? "change the topic's settings so that it takes the task"
                        : KafkaErrors.causedBy(failure.error(), AuthorizationException.class)
                                ? "grant this user Write on it"
                                : "check that the brokers are up and that the topic exists (\"sluice create\" makes it)";
        return "cannot write to topic " + failure.topic() + ": " + KafkaErrors.describe(failure.error())
                + "; nothing is lost meanwhile; " + fix;
    }

    private Counter failures(String topic) {
        return Writers.failuresOf(metrics, topic);
    }
}
