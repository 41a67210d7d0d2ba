package dev.sluice.examples;

import static dev.sluice.examples.Mail.EMAIL;

import dev.sluice.common.KafkaConnection;
import dev.sluice.examples.Mail.Email;
import dev.sluice.producer.Publisher;

/** Publishes one task. */
public final class SendMail {
    private SendMail() {}

    public static void main(String[] args) {
        send(Mail.kafka(args), new Email("ada", "Welcome aboard"));
    }

    static void send(KafkaConnection kafka, Email email) {
        // @start region=publisher
        try (var publisher = Publisher.connect(kafka)) {
            publisher.publish(EMAIL.task(email).key(email.userId())).join(); // done when the broker has it
        }
        // @end
    }
}
