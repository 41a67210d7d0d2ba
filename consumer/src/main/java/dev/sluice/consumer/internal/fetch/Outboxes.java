package dev.sluice.consumer.internal.fetch;

import dev.sluice.common.Fleet;
import dev.sluice.common.TaskStatus;
import dev.sluice.common.internal.wire.DelayLadder;
import dev.sluice.common.internal.wire.StatusRecords;
import dev.sluice.consumer.internal.engine.Delivery;
import dev.sluice.consumer.internal.engine.Destinations;
import dev.sluice.consumer.internal.schedule.Partition;
import dev.sluice.consumer.internal.threads.Clock;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** An outbox for each of a fleet's topics. */
final class Outboxes implements Destinations, AutoCloseable {
    private static final long PASSING_REPORT_MILLIS = 5_000;

    final Outbox queue;
    final Outbox ready;
    final Outbox delay;
    final Outbox state;
    private final Outbox dead;
    private final Outbox status;
    private final Clock clock;
    private final String statusTopic;

    /** {@code askForRepair} must not block. */
    Outboxes(Shared shared, Fleet fleet, Runnable askForRepair) {
        clock = shared.clock();
        statusTopic = fleet.statusTopic();
        queue = new Outbox(shared, fleet.queue(), askForRepair);
        ready = new Outbox(shared, fleet.readyTopic(), askForRepair);
        delay = new Outbox(shared, fleet.delayTopic(), askForRepair);
        state = new Outbox(shared, fleet.stateTopic(), askForRepair);
        dead = new Outbox(shared, fleet.deadLetterTopic(), askForRepair);
        status = new Outbox(shared, statusTopic, () -> shared.topics().ensureStatus(fleet));
    }

    @Override
    public CompletableFuture<?> report(Delivery task, TaskStatus report) {
        var record = StatusRecords.write(statusTopic, report);
        long staleAt = report.state().isFinal() ? Long.MAX_VALUE : clock.millis() + PASSING_REPORT_MILLIS;
        Partition partition = task.partition();
        return status.send(
                record.partition(),
                record.key(),
                record.value(),
                List.of(record.headers().toArray()),
                () -> !partition.isDropped() && clock.millis() < staleAt);
    }

    @Override
    public CompletableFuture<?> delay(Delivery task, List<Header> headers, Instant due) {
        return forward(delay, DelayLadder.rungFor(due.toEpochMilli() - System.currentTimeMillis()), task, headers);
    }

    @Override
    public CompletableFuture<?> deadLetter(Delivery task, List<Header> headers) {
        return forward(dead, null, task, headers);
    }

    @Override
    public void close() {
        List.of(queue, ready, delay, dead, state, status).forEach(Outbox::close);
    }

    private static CompletableFuture<?> forward(
            Outbox outbox, @Nullable Integer partition, Delivery task, List<Header> headers) {
        return outbox.send(
                partition,
                task.record().key(),
                task.record().value(),
                headers,
                () -> !task.partition().isDropped());
    }
}
