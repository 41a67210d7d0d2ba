package dev.sluice.admin.status;

import static dev.sluice.common.client.Clients.await;

import dev.sluice.admin.FleetStatus;
import dev.sluice.admin.NotFoundException;
import dev.sluice.admin.PartitionStatus;
import dev.sluice.admin.Pauses;
import dev.sluice.admin.status.FleetOffsets.Log;
import dev.sluice.common.Fleet;
import dev.sluice.common.SluiceException;
import dev.sluice.common.client.Clients;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.jspecify.annotations.Nullable;

/** Puts a fleet's status together from its offsets, commit notes and group members. Thread-safe. */
public final class StatusReader {
    private final Clients clients;
    private final Admin admin;

    public StatusReader(Clients clients, Admin admin) {
        this.clients = clients;
        this.admin = admin;
    }

    public boolean isEmpty(Fleet fleet) {
        return FleetOffsets.read(admin, fleet).isCaughtUp();
    }

    /** Dead letters are counted last, so that a task that dies meanwhile is not missed. */
    public FleetStatus read(Fleet fleet, LongSupplier dead, Pauses paused) {
        FleetOffsets offsets = FleetOffsets.read(admin, fleet);
        Instant now = Instant.now();
        if (!fleet.isDefault() && !offsets.hasTrace()) {
            throw NotFoundException.fleet(fleet);
        }
        Collection<MemberDescription> members = membersOf(fleet.group());
        List<PartitionStatus> partitions = partitions(offsets, ownersAmong(members), now);
        long delayed = offsets.delay().stream().mapToLong(Log::lag).sum();
        return new FleetStatus(fleet, now, delayed, dead.getAsLong(), members.size(), partitions, paused);
    }

    private List<PartitionStatus> partitions(FleetOffsets offsets, Map<TopicPartition, String> owners, Instant now) {
        List<Backlog> backlogs = new ArrayList<>();
        Map<TopicPartition, Long> heads = new HashMap<>();
        for (Log queue : offsets.queue()) {
            Backlog backlog = Backlog.of(queue, returnedTo(queue, offsets), owners.containsKey(queue.partition()));
            backlogs.add(backlog);
            heads.putAll(backlog.heads());
        }
        Map<TopicPartition, Long> headTimes = HeadTimes.read(clients, heads);

        List<PartitionStatus> partitions = new ArrayList<>();
        for (Log queue : offsets.queue()) {
            int number = queue.partition().partition();
            Backlog backlog = backlogs.get(number);
            Log returned = returnedTo(queue, offsets);
            partitions.add(new PartitionStatus(
                    number,
                    owners.get(queue.partition()),
                    backlog.ready(),
                    backlog.running(),
                    backlog.retrying(),
                    oldestAge(backlog, headTimes, now),
                    queue.committed(),
                    queue.end(),
                    queue.end() + (returned == null ? 0 : returned.end())));
        }
        return partitions;
    }

    private static @Nullable Log returnedTo(Log queue, FleetOffsets offsets) {
        int number = queue.partition().partition();
        return number < offsets.ready().size() ? offsets.ready().get(number) : null;
    }

    private static @Nullable Duration oldestAge(Backlog backlog, Map<TopicPartition, Long> headTimes, Instant now) {
        return Stream.concat(
                        Stream.of(backlog.oldestMillis()),
                        backlog.heads().keySet().stream().map(head -> headTimes.getOrDefault(head, 0L)))
                .filter(millis -> millis > 0)
                .min(Long::compare)
                .map(millis -> Duration.ofMillis(Math.max(0, now.toEpochMilli() - millis)))
                .orElse(null);
    }

    private static Map<TopicPartition, String> ownersAmong(Collection<MemberDescription> members) {
        Map<TopicPartition, String> owners = new HashMap<>();
        for (MemberDescription member : members) {
            String name = member.clientId() + "@" + member.host().replaceFirst("^/", "");
            member.assignment().topicPartitions().forEach(partition -> owners.put(partition, name));
        }
        return owners;
    }

    private Collection<MemberDescription> membersOf(String group) {
        try {
            var described = admin.describeConsumerGroups(List.of(group)).all();
            return await("describe group " + group, described).values().stream()
                    .flatMap(description -> description.members().stream())
                    .toList();
        } catch (SluiceException e) {
            if (e.getCause() instanceof GroupIdNotFoundException) {
                return List.of();
            }
            throw e;
        }
    }
}
