package dev.sluice.admin.status;

import static dev.sluice.common.client.Clients.await;

import dev.sluice.admin.NotFoundException;
import dev.sluice.common.Fleet;
import dev.sluice.common.SluiceException;
import dev.sluice.common.checkpoint.CheckpointCodec;
import dev.sluice.common.topics.Topics;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.jspecify.annotations.Nullable;

/** How far a fleet has got in each partition of its queue, ready topic and delay topic. */
public record FleetOffsets(List<Log> queue, List<Log> ready, List<Log> delay) {

    /** One partition. {@code topic} is the fingerprint of its topic's id. */
    public record Log(
            TopicPartition partition,
            long topic,
            long start,
            long end,
            @Nullable OffsetAndMetadata commit) {
        /** Where a worker would go on from: it takes an offset outside the log to mean the log's start. */
        long resumeAt(long offset) {
            return offset < start || offset > end ? start : offset;
        }

        long committed() {
            return commit == null ? start : resumeAt(commit.offset());
        }

        /** Where the first unfinished task is. */
        public Heads.Spot first() {
            return new Heads.Spot(partition, committed());
        }

        public long lag() {
            return end - committed();
        }
    }

    /**
     * Reads all commits and log starts before any end offset. A task's next home is acknowledged before its last one is committed,
     * so in this order a moving task may be seen twice but is never missed.
     */
    public static FleetOffsets read(Admin admin, Fleet fleet) {
        List<Log> published = fleet.isDefault() ? List.of() : delayedByPublishers(admin, Fleet.of(fleet.queue()));
        var working = commitsOf(admin, fleet.group());
        var delaying = commitsOf(admin, fleet.delayGroup());

        Topics topics = new Topics(admin);
        var queue = Optional.of(topics.describe(fleet.queue()).orElseThrow(() -> NotFoundException.queue(fleet)));
        var ready = topics.describe(fleet.readyTopic());
        var delay = topics.describe(fleet.delayTopic());
        List<TopicPartition> partitions = Stream.of(queue, ready, delay)
                .flatMap(Optional::stream)
                .flatMap(topic -> Topics.partitionsOf(topic).stream())
                .toList();
        Bounds bounds = new Bounds(topics.startOffsets(partitions), topics.endOffsets(partitions));
        return new FleetOffsets(
                bounds.logs(queue, working),
                bounds.logs(ready, working),
                Stream.concat(bounds.logs(delay, delaying).stream(), published.stream())
                        .toList());
    }

    /** Whether anything shows that the fleet exists. */
    boolean hasTrace() {
        return !ready.isEmpty() || queue.stream().anyMatch(log -> log.commit() != null);
    }

    boolean isCaughtUp() {
        // A ready partition with no queue partition of its number has no reader, so nothing would ever empty it.
        return Stream.of(queue.stream(), ready.stream().limit(queue.size()), delay.stream())
                .flatMap(logs -> logs)
                .allMatch(log -> log.lag() == 0);
    }

    /** Delayed tasks wait in the default fleet's delay topic for every fleet. Empty where the user may not look. */
    private static List<Log> delayedByPublishers(Admin admin, Fleet host) {
        try {
            Topics topics = new Topics(admin);
            var commits = commitsOf(admin, host.delayGroup());
            var delay = topics.describe(host.delayTopic());
            var partitions = delay.map(Topics::partitionsOf).orElse(List.of());
            return new Bounds(topics.startOffsets(partitions), topics.endOffsets(partitions)).logs(delay, commits);
        } catch (SluiceException e) {
            if (e.getCause() instanceof AuthorizationException) {
                return List.of();
            }
            throw e;
        }
    }

    private static Map<TopicPartition, OffsetAndMetadata> commitsOf(Admin admin, String group) {
        return await(
                "read the offsets of group " + group,
                admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata());
    }

    private record Bounds(Map<TopicPartition, Long> starts, Map<TopicPartition, Long> ends) {
        List<Log> logs(Optional<TopicDescription> described, Map<TopicPartition, OffsetAndMetadata> commits) {
            List<Log> logs = new ArrayList<>();
            described.ifPresent(topic -> Topics.partitionsOf(topic)
                    .forEach(partition -> logs.add(new Log(
                            partition,
                            CheckpointCodec.fingerprint(topic.topicId()),
                            starts.getOrDefault(partition, 0L),
                            ends.getOrDefault(partition, 0L),
                            commits.get(partition)))));
            return logs;
        }
    }
}
