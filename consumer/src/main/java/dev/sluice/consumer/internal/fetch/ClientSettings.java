package dev.sluice.consumer.internal.fetch;

import dev.sluice.common.Fleet;
import dev.sluice.common.internal.client.Clients;
import dev.sluice.consumer.internal.schedule.Limits;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.producer.Producer;

/** The Kafka clients of a worker, and why each is set as it is. */
public final class ClientSettings {
    /** With the heartbeat's second, a killed worker's partitions move within 15 s. */
    private static final int SESSION_MILLIS = 10_000;

    private static final int KAFKA_MAX_POLL_MILLIS = 300_000;
    private static final int LARGEST_RECORD = 256 << 20;
    private static final int MAX_POLL_RECORDS = 2_000;

    private ClientSettings() {}

    /** Forwards tasks. A record that was read can be far larger than the producer's usual limits once decompressed. */
    public static Producer<byte[], byte[]> forwarder(Clients clients) {
        return clients.producer(
                "forward",
                Map.of("batch.size", 64 << 10),
                Map.of(
                        "compression.type", "zstd",
                        "max.request.size", LARGEST_RECORD,
                        "buffer.memory", 2L * LARGEST_RECORD,
                        "linger.ms", 1,
                        // Short, so that trouble is reported soon. The outbox tries again for ever.
                        "max.block.ms", 2_000,
                        "request.timeout.ms", 10_000,
                        "delivery.timeout.ms", 15_000));
    }

    static Member queueReader(Clients clients, Fleet fleet, Limits limits, PollBudget budget) {
        Map<String, Object> defaults = memberDefaults(clients);
        defaults.putAll(fetching(limits));
        // A resumed partition waits out the fetch that is in flight for the idle ones, which the buffer must cover.
        defaults.put("fetch.max.wait.ms", 250);
        return member(clients, fleet.group(), fleet.queue(), "none", defaults, budget);
    }

    static Consumer<byte[], byte[]> readyReader(Clients clients, Fleet fleet, Limits limits, PollBudget budget) {
        return clients.consumer(fleet.readyTopic(), fetching(limits), Map.of("auto.offset.reset", "none"), budget);
    }

    static Consumer<byte[], byte[]> catchUpReader(Clients clients, Fleet fleet, Limits limits, PollBudget budget) {
        return clients.consumer(
                fleet.queue() + "-catch-up",
                fetching(limits),
                Map.of("auto.offset.reset", "none", "fetch.max.wait.ms", 10, "max.partition.fetch.bytes", 256 << 10),
                budget);
    }

    static Consumer<byte[], byte[]> orderReader(Clients clients, Fleet fleet) {
        // The broker answers as soon as there is an order, so a long wait only saves idle requests.
        return clients.consumer(fleet.stateTopic(), Map.of("fetch.max.wait.ms", 5_000), Map.of());
    }

    static Consumer<byte[], byte[]> restorer(Clients clients, Fleet fleet) {
        return clients.consumer(
                fleet.queue() + "-restore", Map.of(), Map.of("auto.offset.reset", "none", "fetch.max.wait.ms", 10));
    }

    /** How long after a commit was sent the group is sure to count the worker as a member. */
    static long leaseMillis(Clients clients) {
        return number(clients, "session.timeout.ms", SESSION_MILLIS) * 3 / 4;
    }

    /** How long a rebalance callback may take. */
    static long callbackMillis(Clients clients) {
        return number(clients, "max.poll.interval.ms", KAFKA_MAX_POLL_MILLIS) / 2;
    }

    /** One poll must be small beside the buffer, since it can take the buffer over its limit. */
    private static Map<String, Object> fetching(Limits limits) {
        return Map.of(
                "max.poll.records",
                Math.max(1, Math.min(MAX_POLL_RECORDS, limits.tasks() / 8)),
                "fetch.max.bytes",
                (int) Math.min(16 << 20, limits.bytes() / 4));
    }

    private static Map<String, Object> memberDefaults(Clients clients) {
        Map<String, Object> defaults = new HashMap<>();
        // Added partitions are noticed at the next refresh.
        defaults.put("metadata.max.age.ms", 5_000);
        // The newer protocol refuses these three: its broker decides them.
        if (!usesNewerProtocol(clients)) {
            defaults.put("partition.assignment.strategy", CooperativeStickyAssignor.class.getName());
            defaults.put("session.timeout.ms", SESSION_MILLIS);
            defaults.put("heartbeat.interval.ms", (int) Math.min(1_000, leaseMillis(clients) / 3));
        }
        return defaults;
    }

    private static Member member(
            Clients clients,
            String group,
            String topic,
            String reset,
            Map<String, Object> defaults,
            PollBudget budget) {
        Map<String, Object> fixed = new HashMap<>(Map.of("group.id", group, "auto.offset.reset", reset));
        String instance = setting(clients, "group.instance.id", "");
        if (!instance.isEmpty()) {
            // Several queues can share one group, and each has its own member in it.
            fixed.put("group.instance.id", instance + "." + topic);
        }
        return new Member(
                () -> clients.consumer(clients.memberRole(topic), defaults, fixed, budget), usesNewerProtocol(clients));
    }

    private static boolean usesNewerProtocol(Clients clients) {
        return "consumer".equalsIgnoreCase(setting(clients, "group.protocol", "classic"));
    }

    private static long number(Clients clients, String name, long otherwise) {
        String value = setting(clients, name, Long.toString(otherwise));
        // Kafka's client names a malformed value better than we could, when it is created.
        return value.matches("\\d{1,10}") ? Long.parseLong(value) : otherwise;
    }

    private static String setting(Clients clients, String name, String otherwise) {
        return clients.connection()
                .settings()
                .getOrDefault(name, otherwise)
                .toString()
                .trim();
    }
}
