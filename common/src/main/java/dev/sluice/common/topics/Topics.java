package dev.sluice.common.topics;

import static dev.sluice.common.client.Clients.await;

import dev.sluice.common.Fleet;
import dev.sluice.common.SluiceException;
import dev.sluice.common.client.KafkaErrors;
import dev.sluice.common.wire.Control;
import dev.sluice.common.wire.DelayLadder;
import dev.sluice.common.wire.StatusRecords;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidPartitionsException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Creates and describes a queue's topics. Thread-safe, and safe to run from many processes at once. Every failure is
 * a {@link SluiceException}.
 */
public final class Topics {
    public static final int DEFAULT_PARTITIONS = 12;

    /** The largest checkpoint that the state topic takes. */
    private static final int STATE_RECORD_BYTES = 8 << 20;
    /** Room for the headers of a dead letter. */
    private static final int HEADER_BYTES = 128 << 10;

    private static final int KAFKA_DEFAULT_RECORD_BYTES = 1_048_588;
    private static final Duration PROPAGATION = Duration.ofSeconds(20);
    private static final Map<String, String> KEEP_FOREVER = Map.of("retention.ms", "-1", "retention.bytes", "-1");
    private static final Logger LOG = LoggerFactory.getLogger(Topics.class);

    private final Admin admin;

    public Topics(Admin admin) {
        this.admin = admin;
    }

    /** The queue's topic, created with this many partitions if it is missing. An existing one is left as it is. */
    public TopicDescription ensureQueue(String queue, int partitions) {
        if (partitions < 1) {
            throw new IllegalArgumentException("partitions must be at least 1, but was " + partitions);
        }
        return describe(queue).orElseGet(() -> create(queue, partitions, logSettings()));
    }

    /** Makes sure of the queue and of every topic the fleet owns, and returns the queue's description. */
    public TopicDescription ensureFleet(Fleet fleet, int partitions) {
        TopicDescription queue = ensureQueue(fleet.queue(), partitions);
        Map<String, String> log = logSettings();
        log.put("max.message.bytes", Integer.toString(forwardedRecordBytes(maxRecordBytes(fleet.queue()))));
        ensureOwned(fleet.deadLetterTopic(), 1, log);
        ensureOwned(fleet.delayTopic(), DelayLadder.RUNGS, log);
        ensureOwned(fleet.readyTopic(), queue.partitions().size(), log);
        ensureOwned(
                fleet.stateTopic(),
                Control.DEMANDS_PARTITION + 1,
                Map.of(
                        "cleanup.policy", "compact",
                        "max.message.bytes", Integer.toString(STATE_RECORD_BYTES),
                        "segment.bytes", Integer.toString(64 << 20),
                        // Only closed segments are compacted, and every starting worker reads the orders.
                        "segment.ms", Long.toString(Duration.ofHours(1).toMillis())));
        return queue;
    }

    /** Makes sure of the topic for tracked tasks, which only their users have. Reports are kept for a week. */
    public void ensureStatus(Fleet fleet) {
        ensureOwned(
                fleet.statusTopic(),
                StatusRecords.PARTITIONS,
                Map.of(
                        "cleanup.policy", "delete",
                        "retention.ms", Long.toString(Duration.ofDays(7).toMillis()),
                        "segment.ms", Long.toString(Duration.ofDays(1).toMillis())));
    }

    /**
     * Gives a topic that someone else has just created a moment to be served. A new producer whose first batch is
     * refused and whose second is not would store them out of order.
     */
    public void awaitLeaders(TopicDescription topic) {
        var request = partitionsOf(topic).stream().collect(Collectors.toMap(p -> p, p -> OffsetSpec.latest()));
        try {
            await(
                    "reach the leaders",
                    admin.listOffsets(request, new ListOffsetsOptions().timeoutMs(3_000))
                            .all());
        } catch (SluiceException e) {
            LOG.debug("writing to {} without having reached every leader", topic.name(), e);
        }
    }

    public Optional<TopicDescription> describe(String topic) {
        try {
            var described = admin.describeTopics(List.of(topic)).allTopicNames();
            return Optional.ofNullable(
                    await("describe topic " + topic, described).get(topic));
        } catch (SluiceException e) {
            if (e.getCause() instanceof UnknownTopicOrPartitionException) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** The topic's {@code max.message.bytes}, or Kafka's default where the user may not read its settings. */
    public int maxRecordBytes(String topic) {
        return settingsOf(topic)
                .map(settings -> settings.get("max.message.bytes"))
                .map(entry -> Integer.parseInt(entry.value()))
                .orElse(KAFKA_DEFAULT_RECORD_BYTES);
    }

    /**
     * The limit that a fleet's own topics need beside a queue with this one. It is twice as high, since a limit is on
     * compressed size and another codec may do better than ours.
     */
    public static int forwardedRecordBytes(long queueLimit) {
        return (int) Math.min(2 * queueLimit + HEADER_BYTES, Integer.MAX_VALUE);
    }

    /** The first offset that each partition still has. */
    public Map<TopicPartition, Long> startOffsets(Collection<TopicPartition> partitions) {
        return offsets(partitions, OffsetSpec.earliest());
    }

    /** Each partition's high watermark. */
    public Map<TopicPartition, Long> endOffsets(Collection<TopicPartition> partitions) {
        return offsets(partitions, OffsetSpec.latest());
    }

    public static List<TopicPartition> partitionsOf(TopicDescription topic) {
        return topic.partitions().stream()
                .map(p -> new TopicPartition(topic.name(), p.partition()))
                .toList();
    }

    /** Whether a topic has, set on itself, the settings that {@link #ensureQueue} creates it with. */
    public static boolean hasQueueSettings(Config actual) {
        return logSettings().entrySet().stream().allMatch(wanted -> {
            ConfigEntry entry = actual.get(wanted.getKey());
            return entry != null
                    && entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG
                    && wanted.getValue().equals(entry.value());
        });
    }

    private Map<TopicPartition, Long> offsets(Collection<TopicPartition> partitions, OffsetSpec spec) {
        var request = partitions.stream().collect(Collectors.toMap(p -> p, p -> spec));
        return await("read offsets", admin.listOffsets(request).all()).entrySet().stream()
                .collect(Collectors.toMap(Map.Entry::getKey, e -> e.getValue().offset()));
    }

    private static Map<String, String> logSettings() {
        Map<String, String> settings = new HashMap<>(KEEP_FOREVER);
        settings.put("cleanup.policy", "delete");
        return settings;
    }

    private void ensureOwned(String topic, int partitions, Map<String, String> settings) {
        Optional<TopicDescription> existing = describe(topic);
        if (existing.isEmpty()) {
            create(topic, partitions, settings);
            return;
        }
        if (existing.get().partitions().size() < partitions) {
            grow(topic, partitions);
        }
        settingsOf(topic).ifPresent(actual -> repair(topic, actual, settings));
    }

    /**
     * A topic that some client auto-created has the broker's retention, which would drop tasks. What someone set on
     * the topic itself is respected, except a size limit that the queue's records have outgrown.
     */
    private void repair(String topic, Config actual, Map<String, String> wanted) {
        List<AlterConfigOp> changes = wanted.entrySet().stream()
                .filter(setting -> needsRepair(actual.get(setting.getKey()), setting.getValue()))
                .map(s -> new AlterConfigOp(new ConfigEntry(s.getKey(), s.getValue()), AlterConfigOp.OpType.SET))
                .toList();
        if (changes.isEmpty()) {
            return;
        }
        String summary = changes.stream()
                .map(change ->
                        change.configEntry().name() + "=" + change.configEntry().value())
                .sorted()
                .collect(Collectors.joining(","));
        try {
            await(
                    "set " + summary + " on topic " + topic,
                    admin.incrementalAlterConfigs(Map.of(resource(topic), changes))
                            .all());
            LOG.info("set {} on topic {}", summary, topic);
        } catch (SluiceException e) {
            LOG.warn("{}; ask an administrator to set it", e.getMessage());
        }
    }

    private static boolean needsRepair(ConfigEntry actual, String wanted) {
        if (actual == null || wanted.equals(actual.value())) {
            return false;
        }
        return actual.name().equals("max.message.bytes")
                ? Long.parseLong(actual.value()) < Long.parseLong(wanted)
                : actual.source() != ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG;
    }

    private TopicDescription create(String topic, int partitions, Map<String, String> settings) {
        int replicas = Math.min(
                3, await("list the brokers", admin.describeCluster().nodes()).size());
        Map<String, String> all = new HashMap<>(settings);
        all.put("min.insync.replicas", replicas == 3 ? "2" : "1");
        try {
            var request = new NewTopic(topic, partitions, (short) replicas).configs(all);
            await("create topic " + topic, admin.createTopics(List.of(request)).all());
            LOG.debug("created topic {} with {} partitions", topic, partitions);
        } catch (SluiceException e) {
            if (e.getCause() instanceof AuthorizationException) {
                String flags = all.entrySet().stream()
                        .map(setting -> " --config " + setting)
                        .sorted()
                        .collect(Collectors.joining());
                throw new SluiceException(
                        "topic " + topic + " is missing and this user may not create it; have an administrator run"
                                + " \"sluice create\", or: kafka-topics.sh --create --topic " + topic
                                + " --partitions " + partitions + flags,
                        e.getCause());
            }
            if (!(e.getCause() instanceof TopicExistsException)) {
                throw e;
            }
        }
        return whenVisible(topic, () -> describe(topic).filter(this::isServed));
    }

    /** Answered once every leader is serving, so that the first writes are not refused and sent again. */
    private boolean isServed(TopicDescription topic) {
        try {
            endOffsets(partitionsOf(topic));
            return true;
        } catch (SluiceException e) {
            // The broker that was asked this time has not heard of the topic yet.
            if (e.getCause() instanceof UnknownTopicOrPartitionException) {
                return false;
            }
            throw e;
        }
    }

    private void grow(String topic, int partitions) {
        try {
            await(
                    "give topic " + topic + " the " + partitions
                            + " partitions it needs (kafka-topics.sh --alter --topic " + topic + " --partitions "
                            + partitions + ")",
                    admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(partitions)))
                            .all());
        } catch (SluiceException e) {
            // Another worker got there first.
            if (!(e.getCause() instanceof InvalidPartitionsException)) {
                throw e;
            }
        }
        whenVisible(topic, () -> describe(topic).filter(t -> t.partitions().size() >= partitions));
    }

    /** Brokers learn of a change a moment after the controller has accepted it. */
    private static <T> T whenVisible(String topic, Supplier<Optional<T>> lookUp) {
        long deadline = System.nanoTime() + PROPAGATION.toNanos();
        do {
            Optional<T> found = lookUp.get();
            if (found.isPresent()) {
                return found.get();
            }
            LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
        } while (System.nanoTime() - deadline < 0);
        throw new SluiceException("topic " + topic + " is not known to the brokers; was it deleted just now?");
    }

    /** A topic's settings, or empty where the user may not read them. */
    public Optional<Config> settingsOf(String topic) {
        return whenVisible(topic, () -> {
            try {
                var settings = admin.describeConfigs(List.of(resource(topic))).all();
                return Optional.of(Optional.ofNullable(
                        await("read the settings of topic " + topic, settings).get(resource(topic))));
            } catch (SluiceException e) {
                if (KafkaErrors.causedBy(e, AuthorizationException.class)) {
                    return Optional.of(Optional.<Config>empty());
                }
                if (KafkaErrors.causedBy(e, UnknownTopicOrPartitionException.class)) {
                    return Optional.empty();
                }
                throw e;
            }
        });
    }

    private static ConfigResource resource(String topic) {
        return new ConfigResource(ConfigResource.Type.TOPIC, topic);
    }
}
