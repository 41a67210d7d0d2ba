package dev.sluice.examples;

import dev.sluice.common.KafkaConnection;
import dev.sluice.common.TaskType;

/** What the publisher and the worker share. */
final class Mail {
    // @start region=email
    record Email(String userId, String body) {}

    static final TaskType<Email> EMAIL = TaskType.json("mail", "send", Email.class); // queue, name, payload
    // @end

    private Mail() {}

    /** The brokers in the first argument, or else a local one. */
    static KafkaConnection kafka(String[] args) {
        if (args.length > 0) {
            return KafkaConnection.to(args[0]);
        }
        // @start region=connect
        var kafka = KafkaConnection.to("localhost:9092");
        // @end
        return kafka;
    }
}
