package dev.sluice.admin;

import java.util.List;

/**
 * One member of a fleet. A worker with several queues is a member of each one's fleet, with one name and one pool for
 * all: see {@link WorkerSummary}.
 *
 * @param name its client id, its address and an id that tells workers on one host apart
 * @param concurrency the size of its pool, or 0 until it has committed
 * @param partitions those it owns; none if there are more workers than partitions
 */
public record WorkerStatus(String name, int concurrency, List<PartitionStatus> partitions) {

    public WorkerStatus {
        partitions = List.copyOf(partitions);
    }

    public long running() {
        return partitions.stream().mapToLong(PartitionStatus::running).sum();
    }

    /** Of its partitions: ready, running and retrying. */
    public long backlog() {
        return partitions.stream().mapToLong(PartitionStatus::backlog).sum();
    }
}
