package dev.sluice.admin.status;

import static dev.sluice.common.client.Clients.await;

import dev.sluice.common.Fleet;
import dev.sluice.common.SluiceException;
import dev.sluice.common.topics.Topics;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Tells Sluice's queues from a cluster's other topics: by a fleet's own topics, or else by how they were created. */
public final class FleetFinder {
    private final Admin admin;

    public FleetFinder(Admin admin) {
        this.admin = admin;
    }

    public List<Fleet> find() {
        Set<String> topics = await("list the topics", admin.listTopics().names());
        List<Fleet> fleets = new ArrayList<>();
        for (String topic : topics) {
            ownerOf(topic, topics).ifPresent(fleets::add);
        }
        Set<String> others = new HashSet<>(topics);
        fleets.forEach(fleet -> others.remove(fleet.queue()));
        fleets.addAll(neverWorked(others));
        fleets.sort(Comparator.comparing(Fleet::queue)
                .thenComparing(fleet -> !fleet.isDefault())
                .thenComparing(Fleet::group));
        return fleets;
    }

    /** The fleet whose dead-letter topic this is. Names can hold dots, so the longest queue that exists is taken. */
    private static Optional<Fleet> ownerOf(String topic, Set<String> topics) {
        int suffix = topic.lastIndexOf('.');
        for (int dot = suffix; dot > 0; dot = topic.lastIndexOf('.', dot - 1)) {
            String queue = topic.substring(0, dot);
            if (topics.contains(queue)) {
                String group = dot == suffix ? null : topic.substring(dot + 1, suffix);
                return ifLegal(() -> group == null ? Fleet.of(queue) : new Fleet(queue, group))
                        .filter(fleet -> fleet.deadLetterTopic().equals(topic) && topics.contains(fleet.stateTopic()));
            }
        }
        return Optional.empty();
    }

    /** Queues that a publisher created and no worker has seen yet. */
    private List<Fleet> neverWorked(Set<String> topics) {
        List<ConfigResource> candidates = topics.stream()
                .filter(topic -> ifLegal(() -> Fleet.of(topic)).isPresent())
                .map(topic -> new ConfigResource(ConfigResource.Type.TOPIC, topic))
                .toList();
        return admin.describeConfigs(candidates).values().entrySet().stream()
                .filter(topic -> isQueue(topic.getValue()))
                .map(topic -> Fleet.of(topic.getKey().name()))
                .toList();
    }

    private static boolean isQueue(KafkaFuture<Config> settings) {
        try {
            return Topics.hasQueueSettings(await("read the topics' settings", settings));
        } catch (SluiceException e) {
            if (e.getCause() instanceof AuthorizationException
                    || e.getCause() instanceof UnknownTopicOrPartitionException) {
                return false;
            }
            throw e;
        }
    }

    private static Optional<Fleet> ifLegal(Supplier<Fleet> fleet) {
        try {
            return Optional.of(fleet.get());
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }
}
