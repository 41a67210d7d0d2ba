package dev.sluice.consumer.internal.fetch;

import dev.sluice.common.internal.client.Clients;
import dev.sluice.common.internal.topics.Topics;
import dev.sluice.consumer.internal.engine.Engine;
import dev.sluice.consumer.internal.observe.Problems;
import dev.sluice.consumer.internal.threads.Clock;
import dev.sluice.consumer.internal.threads.Supervisor;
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
        return new Topics(clients, admin);
    }
}
