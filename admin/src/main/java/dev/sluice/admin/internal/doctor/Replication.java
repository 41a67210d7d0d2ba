package dev.sluice.admin.internal.doctor;

import dev.sluice.admin.Finding;
import dev.sluice.admin.internal.doctor.Facts.Topic;
import java.util.List;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartitionInfo;

/** Whether acknowledged tasks survive the loss of a broker, and whether they can be written now. */
final class Replication {
    private Replication() {}

    static List<Finding> check(Facts facts) {
        Check check = new Check("replication");
        if (facts.brokers() == 1) {
            check.warn(
                    "the cluster has one broker, so its disk holds the only copy of every task",
                    "fine for development; in production, run three brokers");
        }
        for (Topic topic : facts.topics().values()) {
            int replicas = topic.description().partitions().stream()
                    .mapToInt(partition -> partition.replicas().size())
                    .min()
                    .orElse(0);
            checkHealth(
                    check,
                    topic,
                    Math.min(replicas, topic.limit("min.insync.replicas").orElse(1L)));
            checkSettings(check, topic, replicas, Math.min(3, facts.brokers()));
        }
        return check.orElse("every partition has a leader and all its replicas in sync");
    }

    private static void checkHealth(Check check, Topic topic, long needed) {
        String restart = "bring back the brokers that \"kafka-topics.sh --describe --topic " + topic.name()
                + "\" shows out of sync";
        String of = " of " + topic.description().partitions().size() + " partitions of topic " + topic.name();
        long leaderless = count(topic, p -> p.leader() == null || p.leader().isEmpty());
        long unwritable = count(topic, p -> p.isr().size() < needed);
        long behind = count(topic, p -> p.isr().size() < p.replicas().size());
        if (leaderless > 0) {
            check.fail(leaderless + of + " have no leader, so their tasks cannot move", restart);
        } else if (unwritable > 0) {
            check.fail(unwritable + of + " have fewer than " + needed + " replicas in sync, so writes fail", restart);
        } else if (behind > 0) {
            check.warn(behind + of + " have a replica out of sync", restart);
        }
    }

    private static void checkSettings(Check check, Topic topic, int replicas, int wanted) {
        String name = "topic " + topic.name();
        if (replicas < wanted) {
            check.warn(
                    name + " has a replication factor of " + replicas + ", where the cluster allows " + wanted,
                    "add replicas with kafka-reassign-partitions.sh");
        }
        topic.limit("min.insync.replicas").ifPresent(inSync -> {
            if (replicas >= 3 && inSync < 2) {
                check.warn(name + " acknowledges a task that only one broker has", topic.set("min.insync.replicas=2"));
            } else if (replicas >= 3 && inSync >= replicas) {
                check.warn(
                        name + " refuses writes whenever one broker is away",
                        topic.set("min.insync.replicas=" + (replicas - 1)));
            }
        });
        if (topic.setting("unclean.leader.election.enable").orElse("").equals("true")) {
            check.warn(
                    name + " lets a replica that is behind become leader, which drops acknowledged tasks",
                    topic.set("unclean.leader.election.enable=false"));
        }
    }

    private static long count(Topic topic, Predicate<TopicPartitionInfo> test) {
        return topic.description().partitions().stream().filter(test).count();
    }
}
