package dev.sluice.admin.internal.doctor;

import dev.sluice.common.Fleet;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.TopicDescription;

/**
 * What the cluster says of a fleet's topics.
 *
 * @param topics by name, the queue's first; only those that exist and that the user may see
 */
record Facts(Fleet fleet, int brokers, Map<String, Topic> topics) {

    /** {@code settings} is empty where the user may not read them. */
    record Topic(TopicDescription description, Config settings) {
        String name() {
            return description.name();
        }

        Optional<String> setting(String name) {
            return Optional.ofNullable(settings.get(name)).map(ConfigEntry::value);
        }

        /** Empty if it is unknown, or negative, which is Kafka's way to say that there is no limit. */
        Optional<Long> limit(String name) {
            return setting(name).map(Long::parseLong).filter(value -> value >= 0);
        }

        boolean hasPolicy(String policy) {
            return setting("cleanup.policy").filter(all -> all.contains(policy)).isPresent();
        }

        /** The command that changes a setting. */
        String set(String setting) {
            return "kafka-configs.sh --alter --topic " + name() + " --add-config " + setting;
        }
    }

    Optional<Topic> topic(String name) {
        return Optional.ofNullable(topics.get(name));
    }

    /** The command that makes missing topics and mends their settings. */
    String create() {
        return sluice("create");
    }

    /** A command line about this fleet. */
    String sluice(String command) {
        return "sluice " + command + " " + fleet.queue() + (fleet.isDefault() ? "" : " --group " + fleet.group());
    }
}
