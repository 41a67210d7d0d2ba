package dev.sluice.common.internal.topics;

import static dev.sluice.common.internal.client.Clients.await;
import static dev.sluice.common.internal.client.KafkaErrors.ifAllowed;
import static dev.sluice.common.internal.client.KafkaErrors.ifKnown;

import dev.sluice.common.Fleet;
import dev.sluice.common.SluiceException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Creates and describes a queue's topics. Thread-safe, and safe to run from many processes at once. Every failure is
 * a {@link SluiceException}.
 */
public final class Topics {
    public static final int DEFAULT_PARTITIONS = 12;

    private static final int KAFKA_DEFAULT_RECORD_BYTES = 1_048_588;
    private static final int LEADER_MILLIS = 3_000;
    private static final Duration PROPAGATION = Duration.ofSeconds(20);

    private static final Logger LOG = LoggerFactory.getLogger(Topics.class);

    private final Admin admin;

    public Topics(Admin admin) {
        this.admin = admin;
    }

    /** The queue's topic, created with this many partitions if it is missing. An existing one is left as it is. */
    public TopicDescription ensureQueue(String queue, int partitions) {
        Provisioner provisioner = new Provisioner(admin, this);
        TopicDescription description = provisioner.open(TopicSpec.queue(queue, partitions));
        provisioner.awaitCreated();
        return description;
    }

    /**
     * Makes sure of the queue and of every topic the fleet owns, and returns the queue's description.
     *
     * @throws NameTakenException if those topics are another fleet's
     */
    public TopicDescription ensureFleet(Fleet fleet, int partitions) {
        checkOwner(fleet);
        Provisioner provisioner = new Provisioner(admin, this);
        TopicDescription queue = provisioner.open(TopicSpec.queue(fleet.queue(), partitions));
        // First, since of two rivals that start together it decides which goes on.
        provisioner.own(TopicSpec.state(fleet), state -> Ownership.check(fleet, state));
        for (TopicSpec log : TopicSpec.logs(fleet, queue.partitions().size(), maxRecordBytes(fleet.queue()))) {
            provisioner.own(log, topic -> {});
        }
        provisioner.awaitCreated();
        return queue;
    }

    /** Makes sure of the topic for tracked tasks, which only their users have. */
    public void ensureStatus(Fleet fleet) {
        checkOwner(fleet);
        Provisioner provisioner = new Provisioner(admin, this);
        provisioner.own(TopicSpec.status(fleet), topic -> {});
        provisioner.awaitCreated();
    }

    /** Throws {@link NameTakenException} if the user can see that the fleet's topics are another's. */
    public void checkOwner(Fleet fleet) {
        if (Ownership.isContestable(fleet)) {
            ifAllowed(() -> describe(fleet.stateTopic())).ifPresent(state -> Ownership.check(fleet, state));
        }
    }

    /** Gives a topic that someone else has just created a moment to be served. One leader that is away is no error. */
    public void awaitLeaders(TopicDescription topic) {
        try {
            awaitServed(topic, new ListOffsetsOptions().timeoutMs(LEADER_MILLIS));
        } catch (SluiceException e) {
            LOG.debug("writing to {} without having reached every leader", topic.name(), e);
        }
    }

    public Optional<TopicDescription> describe(String topic) {
        var described = admin.describeTopics(List.of(topic)).allTopicNames();
        return ifKnown(() -> await("describe topic " + topic, described)).map(all -> all.get(topic));
    }

    /** A topic's settings, or empty where the user may not read them. */
    public Optional<Config> settingsOf(String topic) {
        List<ConfigResource> asked = List.of(resource(topic));
        String action = "read the settings of topic " + topic;
        Supplier<Map<ConfigResource, Config>> question =
                () -> await(action, admin.describeConfigs(asked).all());
        return ifAllowed(() -> Optional.of(whenVisible(topic, () -> ifKnown(question))))
                .map(all -> all.get(resource(topic)));
    }

    /** The topic's {@code max.message.bytes}, or Kafka's default where the user may not read its settings. */
    public int maxRecordBytes(String topic) {
        return settingsOf(topic)
                .map(settings -> settings.get(TopicSpec.MAX_RECORD))
                .map(entry -> Integer.parseInt(entry.value()))
                .orElse(KAFKA_DEFAULT_RECORD_BYTES);
    }

    /** The first offset that each partition still has. */
    public Map<TopicPartition, Long> startOffsets(Collection<TopicPartition> partitions) {
        return offsets(partitions, OffsetSpec.earliest(), new ListOffsetsOptions());
    }

    /** Each partition's high watermark. */
    public Map<TopicPartition, Long> endOffsets(Collection<TopicPartition> partitions) {
        return offsets(partitions, OffsetSpec.latest(), new ListOffsetsOptions());
    }

    public static List<TopicPartition> partitionsOf(TopicDescription topic) {
        return topic.partitions().stream()
                .map(p -> new TopicPartition(topic.name(), p.partition()))
                .toList();
    }

    /** A new producer whose first batch is refused and whose second is not would store them out of order. */
    void awaitServed(TopicDescription topic, ListOffsetsOptions patience) {
        whenVisible(topic.name(), () -> ifKnown(() -> offsets(partitionsOf(topic), OffsetSpec.latest(), patience)));
    }

    /** Brokers learn of a change a moment after the controller has accepted it. */
    static <T> T whenVisible(String topic, Supplier<Optional<T>> lookUp) {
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

    static ConfigResource resource(String topic) {
        return new ConfigResource(ConfigResource.Type.TOPIC, topic);
    }

    private Map<TopicPartition, Long> offsets(
            Collection<TopicPartition> partitions, OffsetSpec spec, ListOffsetsOptions options) {
        var request = partitions.stream().collect(Collectors.toMap(p -> p, p -> spec));
        return await("read offsets", admin.listOffsets(request, options).all()).entrySet().stream()
                .collect(Collectors.toMap(Map.Entry::getKey, e -> e.getValue().offset()));
    }
}
