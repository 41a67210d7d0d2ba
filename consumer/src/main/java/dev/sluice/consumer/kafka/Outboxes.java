package dev.sluice.consumer.kafka;

import dev.sluice.common.Fleet;
import dev.sluice.common.wire.DelayLadder;
import dev.sluice.consumer.run.Delivery;
import dev.sluice.consumer.run.Destinations;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** An outbox for each of a fleet's topics. */
record Outboxes(Outbox queue, Outbox ready, Outbox delay, Outbox dead, Outbox state)
        implements Destinations, AutoCloseable {

    static Outboxes of(Shared shared, Fleet fleet, Runnable askForRepair) {
        return new Outboxes(
                new Outbox(shared, fleet.queue(), askForRepair),
                new Outbox(shared, fleet.readyTopic(), askForRepair),
                new Outbox(shared, fleet.delayTopic(), askForRepair),
                new Outbox(shared, fleet.deadLetterTopic(), askForRepair),
                new Outbox(shared, fleet.stateTopic(), askForRepair));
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
        List.of(queue, ready, delay, dead, state).forEach(Outbox::close);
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
