package dev.sluice.admin.internal.deadletter;

import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Where a record is in the dead-letter topic. */
record Position(int partition, long offset) {
    static Position of(ConsumerRecord<?, ?> record) {
        return new Position(record.partition(), record.offset());
    }
}
