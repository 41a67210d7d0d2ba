package dev.sluice.examples;

import static dev.sluice.examples.Mail.EMAIL;

import dev.sluice.common.KafkaConnection;
import dev.sluice.consumer.Worker;

/** Runs tasks until it is stopped. */
public final class MailWorker {
    private MailWorker() {}

    public static void main(String[] args) throws InterruptedException {
        run(Mail.kafka(args), Smtp.PRINTING);
    }

    static void run(KafkaConnection kafka, Smtp smtp) throws InterruptedException {
        // @start region=worker
        try (var worker = Worker.builder(kafka)
                .concurrency(500)
                .handle(EMAIL, (email, task) -> smtp.send(email)) // returning is success
                .start()) {
            worker.awaitTermination();
        }
        // @end
    }
}
