package dev.sluice.examples;

import static dev.sluice.examples.Mail.EMAIL;

import dev.sluice.consumer.Handlers;
import dev.sluice.consumer.Worker;

// @start region=handlers
public final class MailHandlers implements Handlers {
    @Override
    public void register(Worker.Builder worker) {
        worker.handle(EMAIL, (email, task) -> System.out.println("to " + email.userId()));
    }
}
// @end
