package dev.sluice.consumer.kafka;

import dev.sluice.common.client.Clients;
import dev.sluice.common.topics.Topics;
import dev.sluice.consumer.observe.Problems;
import dev.sluice.consumer.run.Clock;
import dev.sluice.consumer.run.Engine;
import dev.sluice.consumer.run.Supervisor;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.Producer;

/** What all the queues of one worker have in common. Every part is thread-safe. */
public record Shared(
        Clients clients,
        Admin admin,
        Producer<byte[], byte[]> producer,
        Engine engine,
        Clock clock,
        Problems problems,
        MeterRegistry metrics,
        Supervisor supervisor,
        Duration drainTimeout) {

    Topics topics() {
        return new Topics(admin);
    }
}
