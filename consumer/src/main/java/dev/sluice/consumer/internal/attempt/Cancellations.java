package dev.sluice.consumer.internal.attempt;

import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Knows which of a fleet's tasks someone has cancelled by id. Thread-safe, and quick when there are none. */
@FunctionalInterface
public interface Cancellations {
    /** @param forwarded whether the record is of the ready topic, and not of the queue */
    boolean cancels(ConsumerRecord<?, ?> record, boolean forwarded);
}
