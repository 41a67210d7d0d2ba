package dev.sluice.common.internal.topics;

import static dev.sluice.common.internal.client.Clients.await;
import static java.util.Objects.requireNonNull;

import dev.sluice.common.SluiceException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidPartitionsException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings topics into the shape of their {@link TopicSpec}, with a few requests however many they are. A topic that
 * fails is left out of later steps, and {@link #get} throws its failure. For one thread, though many may race.
 */
final class Provisioner {
    /** Kafka refuses a request for more than 10,000 new partitions. */
    private static final int PARTITIONS_AT_ONCE = 5_000;

    private static final Logger LOG = LoggerFactory.getLogger(Provisioner.class);

    private final Admin admin;
    private final Topics topics;
    private final Results<String, Optional<TopicDescription>> known;
    private final Set<String> created = new HashSet<>();

    /** Describes the topics, which are all that later calls may name. */
    Provisioner(Admin admin, Topics topics, Collection<String> names) {
        this.admin = admin;
        this.topics = topics;
        this.known = topics.describeAll(names);
    }

    /** Empty for a topic that is missing or has failed. */
    Optional<TopicDescription> find(String topic) {
        return known.values().getOrDefault(topic, Optional.empty());
    }

    /** A topic that has been opened. */
    TopicDescription get(String topic) {
        return known.get(topic).orElseThrow();
    }

    /** Creates the missing topics, and leaves the others as they are. If someone is quicker, theirs stands. */
    void open(Collection<TopicSpec> specs) {
        Map<String, TopicSpec> missing = byName(
                specs,
                spec -> Optional.<TopicDescription>empty().equals(known.values().get(spec.name())));
        if (missing.isEmpty()) {
            return;
        }
        int replicas = Math.min(
                3, await("list the brokers", admin.describeCluster().nodes()).size());
        Map<String, NewTopic> requests = new LinkedHashMap<>();
        missing.forEach((name, spec) -> requests.put(name, requestFor(spec, replicas)));
        Map<String, KafkaFuture<Void>> answers = create(requests.values());
        var accepted = Results.of(
                requests.keySet(),
                name -> awaitCreation(requireNonNull(requests.get(name)), requireNonNull(answers.get(name))));
        learn(accepted, topics::describeAll);
        created.addAll(accepted.values().keySet());
    }

    /** Gives opened topics of Sluice's own the partitions and settings that they lack. */
    void mend(Collection<TopicSpec> specs) {
        Map<String, TopicSpec> open = byName(specs, spec -> find(spec.name()).isPresent());
        open.values().stream()
                .filter(spec -> get(spec.name()).partitions().size() < spec.partitions())
                .forEach(spec -> known.put(spec.name(), () -> Optional.of(grow(spec.name(), spec.partitions()))));
        open.keySet().removeIf(name -> created.contains(name) || find(name).isEmpty());
        Results<String, Optional<Config>> settings = topics.settingsOfAll(open.keySet());
        open.forEach((name, spec) -> known.put(name, () -> {
            settings.get(name).ifPresent(actual -> repair(name, actual, spec.settings()));
            return find(name);
        }));
    }

    /**
     * Waits until the new topics are served: a new producer whose first batch is refused and whose second is not would
     * store them out of order. Left to the end, so that the brokers open some logs while others are being created.
     */
    void awaitCreated() {
        learn(Results.of(created, this::get), names -> {
            List<TopicDescription> waiting = names.stream().map(this::get).toList();
            return topics.served(waiting, new ListOffsetsOptions());
        });
    }

    /** Notes the failures of a step, and what the brokers say of its other topics once they know them. */
    private void learn(
            Results<String, ?> step, Function<Collection<String>, Results<String, Optional<TopicDescription>>> ask) {
        var visible = Topics.whenVisible(step.values().keySet(), ask);
        step.failures().forEach(known::fail);
        step.values().keySet().forEach(name -> known.put(name, () -> Optional.of(visible.get(name))));
    }

    /** Of two specs with one name, the first. */
    private static Map<String, TopicSpec> byName(Collection<TopicSpec> specs, Predicate<TopicSpec> wanted) {
        Map<String, TopicSpec> named = new LinkedHashMap<>();
        specs.stream().filter(wanted).forEach(spec -> named.putIfAbsent(spec.name(), spec));
        return named;
    }

    private static NewTopic requestFor(TopicSpec spec, int replicas) {
        Map<String, String> settings = new HashMap<>(spec.settings());
        settings.put("min.insync.replicas", replicas == 3 ? "2" : "1");
        return new NewTopic(spec.name(), spec.partitions(), (short) replicas).configs(settings);
    }

    private Map<String, KafkaFuture<Void>> create(Collection<NewTopic> requests) {
        Map<String, KafkaFuture<Void>> answers = new HashMap<>();
        List<NewTopic> batch = new ArrayList<>();
        long partitions = 0;
        for (NewTopic request : requests) {
            partitions += request.numPartitions();
            if (partitions > PARTITIONS_AT_ONCE) {
                answers.putAll(admin.createTopics(batch).values());
                batch = new ArrayList<>();
                partitions = request.numPartitions();
            }
            batch.add(request);
        }
        answers.putAll(admin.createTopics(batch).values());
        return answers;
    }

    private static NewTopic awaitCreation(NewTopic request, KafkaFuture<Void> answer) {
        String topic = request.name();
        try {
            await("create topic " + topic, answer);
            LOG.debug("created topic {} with {} partitions", topic, request.numPartitions());
        } catch (SluiceException e) {
            if (e.getCause() instanceof AuthorizationException) {
                String flags = request.configs().entrySet().stream()
                        .map(setting -> " --config " + setting)
                        .sorted()
                        .collect(Collectors.joining());
                throw new SluiceException(
                        "topic " + topic + " is missing and this user may not create it; have an administrator run"
                                + " \"sluice create\", or: kafka-topics.sh --create --topic " + topic
                                + " --partitions " + request.numPartitions() + flags,
                        e.getCause());
            }
            if (!(e.getCause() instanceof TopicExistsException)) {
                throw e;
            }
        }
        return request;
    }

    TopicDescription grow(String topic, int partitions) {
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
        return Topics.whenVisible(
                        List.of(topic),
                        names -> Results.of(
                                names,
                                name -> topics.describe(name)
                                        .filter(t -> t.partitions().size() >= partitions)))
                .get(topic);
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
