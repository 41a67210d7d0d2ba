package dev.sluice.admin.internal.status;

import static dev.sluice.common.internal.client.Clients.await;
import static dev.sluice.common.internal.client.KafkaErrors.ifAllowed;
import static dev.sluice.common.internal.client.KafkaErrors.ifKnown;

import dev.sluice.common.Fleet;
import dev.sluice.common.internal.topics.TopicSpec;
import dev.sluice.common.internal.topics.Topics;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.config.ConfigResource;

/** Tells Sluice's queues from a cluster's other topics: by a fleet's own topics, or else by how they were created. */
public final class FleetFinder {
    private final Admin admin;
    private final Topics owners;

    public FleetFinder(Admin admin, Topics owners) {
        this.owners = owners;
        this.admin = admin;
    }

    public List<Fleet> find() {
        Set<String> topics = await("list the topics", admin.listTopics().names());
        List<Fleet> fleets = new ArrayList<>(worked(topics));
        Set<String> others = new HashSet<>(topics);
        fleets.forEach(fleet -> others.remove(fleet.queue()));
        fleets.addAll(neverWorked(others));
        fleets.sort(Comparator.comparing(Fleet::queue)
                .thenComparing(fleet -> !fleet.isDefault())
                .thenComparing(Fleet::group));
        return fleets;
    }

    /** The fleets that have their own topics. Names can hold dots, so it takes a state topic's owner to split one. */
    private List<Fleet> worked(Set<String> topics) {
        List<String> states =
                topics.stream().filter(topic -> topic.endsWith(".state")).toList();
        List<TopicDescription> described = admin.describeTopics(states).topicNameValues().values().stream()
                .flatMap(state -> ifVisible("describe the topics", state).stream())
                .toList();
        return owners.ownersOf(described).all().values().stream()
                .flatMap(Optional::stream)
                .filter(fleet -> topics.contains(fleet.queue()) && topics.contains(fleet.deadLetterTopic()))
                .toList();
    }

    /** Queues that a publisher created and no worker has seen yet. */
    private List<Fleet> neverWorked(Set<String> topics) {
        List<ConfigResource> candidates = topics.stream()
                .filter(FleetFinder::isQueueName)
                .map(topic -> new ConfigResource(ConfigResource.Type.TOPIC, topic))
                .toList();
        return admin.describeConfigs(candidates).values().entrySet().stream()
                .filter(topic -> ifVisible("read the topics' settings", topic.getValue())
                        .filter(TopicSpec::hasQueueSettings)
                        .isPresent())
                .map(topic -> Fleet.of(topic.getKey().name()))
                .toList();
    }

    private static <T> Optional<T> ifVisible(String action, Future<T> answer) {
        return ifAllowed(() -> ifKnown(() -> await(action, answer)));
    }

    private static boolean isQueueName(String topic) {
        try {
            Fleet.checkQueueName(topic);
            return true;
        } catch (IllegalArgumentException e) {
            return false;
        }
    }
}
