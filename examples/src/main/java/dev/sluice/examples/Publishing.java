package dev.sluice.examples;

import static dev.sluice.examples.Mail.EMAIL;

import dev.sluice.common.KafkaConnection;
import dev.sluice.examples.Mail.Email;
import dev.sluice.producer.Publisher;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;

/** Ways to publish. */
final class Publishing {
    private Publishing() {}

    static Publisher tuned(KafkaConnection kafka, MeterRegistry registry) {
        // @start region=publisher-settings
        var publisher = Publisher.builder(kafka)
                .bufferBytes(64 << 20)
                .maxTaskBytes(100_000)
                .metrics(registry)
                .connect();
        // @end
        return publisher;
    }

    static void remind(Publisher publisher, Email reminder) {
        // @start region=delay
        publisher
                .publish(EMAIL.task(reminder).delay(Duration.ofDays(3)).expires(Duration.ofHours(1)))
                .join();
        // @end
    }
}
