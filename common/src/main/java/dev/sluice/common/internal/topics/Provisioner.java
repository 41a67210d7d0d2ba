package dev.sluice.common.internal.topics;

import static dev.sluice.common.internal.client.Clients.await;

import dev.sluice.common.SluiceException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidPartitionsException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Brings a few topics into the shape of their {@link TopicSpec}. For one thread, though many may race. */
final class Provisioner {
    private static final Logger LOG = LoggerFactory.getLogger(Provisioner.class);

    private final Admin admin;
    private final Topics topics;
    private final List<TopicDescription> created = new ArrayList<>();

    Provisioner(Admin admin, Topics topics) {
        this.admin = admin;
        this.topics = topics;
    }

    /** Creates the topic, or leaves one that exists as it is. */
    TopicDescription open(TopicSpec spec) {
        return topics.describe(spec.name()).orElseGet(() -> create(spec));
    }

    /** Creates a topic of Sluice's own, or mends one that exists. {@code check} can refuse it before any change. */
    void own(TopicSpec spec, Consumer<TopicDescription> check) {
        TopicDescription topic = open(spec);
        check.accept(topic);
        if (topic.partitions().size() < spec.partitions()) {
            grow(spec.name(), spec.partitions());
        }
        if (!created.contains(topic)) {
            topics.settingsOf(spec.name()).ifPresent(actual -> repair(spec.name(), actual, spec.settings()));
        }
    }

    /** Left to the end, so that the brokers open one topic's logs while the next is being created. */
    void awaitCreated() {
        created.forEach(topic -> topics.awaitServed(topic, new ListOffsetsOptions()));
    }

    /** If someone else is quicker, the topic is as they made it. */
    private TopicDescription create(TopicSpec spec) {
        String topic = spec.name();
        int partitions = spec.partitions();
        int replicas = Math.min(
                3, await("list the brokers", admin.describeCluster().nodes()).size());
        Map<String, String> all = new HashMap<>(spec.settings());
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
        TopicDescription visible = Topics.whenVisible(topic, () -> topics.describe(topic));
        created.add(visible);
        return visible;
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
        Topics.whenVisible(
                topic, () -> topics.describe(topic).filter(t -> t.partitions().size() >= partitions));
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
                    admin.incrementalAlterConfigs(Map.of(Topics.resource(topic), changes))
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
        return actual.name().equals(TopicSpec.MAX_RECORD)
                ? Long.parseLong(actual.value()) < Long.parseLong(wanted)
                : actual.source() != ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG;
    }
}
