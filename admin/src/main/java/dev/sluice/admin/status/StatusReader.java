package dev.sluice.admin.status;

import dev.sluice.admin.FleetStatus;
import dev.sluice.admin.HoldingTask;
import dev.sluice.admin.NotFoundException;
import dev.sluice.admin.PartitionStatus;
import dev.sluice.admin.Pauses;
import dev.sluice.admin.WorkerStatus;
import dev.sluice.admin.status.FleetOffsets.Log;
import dev.sluice.admin.status.Heads.Head;
import dev.sluice.admin.status.Heads.Spot;
import dev.sluice.common.Fleet;
import dev.sluice.common.client.Clients;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.TopicPartition;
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
        List<Member> members = Member.allOf(admin, fleet);
        Map<TopicPartition, String> owners = new HashMap<>();
        members.forEach(member -> member.partitions().forEach(partition -> owners.put(partition, member.name())));
        List<Backlog> backlogs = offsets.queue().stream()
                .map(queue -> Backlog.of(queue, returnedTo(queue, offsets), owners.containsKey(queue.partition())))
                .toList();
        List<PartitionStatus> partitions = partitions(offsets, backlogs, owners, now);
        List<WorkerStatus> workers = members.stream()
                .map(member -> worker(member.name(), partitions, backlogs))
                .toList();
        long delayed = offsets.delay().stream().mapToLong(Log::lag).sum();
        return new FleetStatus(fleet, now, delayed, dead.getAsLong(), workers, partitions, paused);
    }

    private List<PartitionStatus> partitions(
            FleetOffsets offsets, List<Backlog> backlogs, Map<TopicPartition, String> owners, Instant now) {
        Map<Spot, Head> heads = Heads.read(
                clients,
                backlogs.stream()
                        .flatMap(backlog ->
                                Stream.concat(backlog.heads().stream(), Stream.ofNullable(backlog.holding())))
                        .toList());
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
                    oldestAge(backlog, heads, now),
                    queue.committed(),
                    queue.end(),
                    queue.end() + (returned == null ? 0 : returned.end()),
                    backlog.load().paused(),
                    backlog.load().parkedKeys(),
                    Optional.ofNullable(backlog.holding())
                            .map(heads::get)
                            .map(head -> new HoldingTask(head.id(), head.type(), head.key(), age(head.millis(), now)))
                            .orElse(null)));
        }
        return partitions;
    }

    private static WorkerStatus worker(String name, List<PartitionStatus> partitions, List<Backlog> backlogs) {
        List<PartitionStatus> owned =
                partitions.stream().filter(p -> name.equals(p.owner())).toList();
        int concurrency = owned.stream()
                .mapToInt(p -> backlogs.get(p.partition()).load().concurrency())
                .max()
                .orElse(0);
        return new WorkerStatus(name, concurrency, owned);
    }

    private static @Nullable Log returnedTo(Log queue, FleetOffsets offsets) {
        int number = queue.partition().partition();
        return number < offsets.ready().size() ? offsets.ready().get(number) : null;
    }

    private static @Nullable Duration oldestAge(Backlog backlog, Map<Spot, Head> heads, Instant now) {
        return Stream.concat(
                        Stream.of(backlog.oldestMillis()),
                        backlog.heads().stream()
                                .map(heads::get)
                                .filter(Objects::nonNull)
                                .map(Head::millis))
                .filter(millis -> millis > 0)
                .min(Long::compare)
                .map(millis -> age(millis, now))
                .orElse(null);
    }

    private static Duration age(long millis, Instant now) {
        return Duration.ofMillis(Math.max(0, now.toEpochMilli() - millis));
    }
}
