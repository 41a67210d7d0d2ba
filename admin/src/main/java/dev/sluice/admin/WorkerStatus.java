package dev.sluice.admin;

import java.util.List;

/**
 * One worker of a fleet. A worker with several queues is a member of each one's fleet, with one name and one pool for
 * all: see {@link WorkerSummary}.
 *
 * @param name its client id, its address and an id that tells workers on one host apart
 * @param concurrency the size of its pool, or 0 while it has no commit to say so
 * @param partitions those it owns; none if there are more workers than partitions
 * @param finishing tasks that it is still running from partitions that it has given up
 */
public record WorkerStatus(String name, int concurrency, List<PartitionStatus> partitions, long finishing) {

    public WorkerStatus {
        partitions = List.copyOf(partitions);
    }

    /** For a worker with no task from a partition that it has given up. */
    public WorkerStatus(String name, int concurrency, List<PartitionStatus> partitions) {
        this(name, concurrency, partitions, 0);
    }

    /** The tasks that run on this worker, whoever owns their partitions. */
    public long running() {
        return finishing
                + partitions.stream().mapToLong(PartitionStatus::runningOnOwner).sum();
    }

    /** Of its partitions: ready, running and retrying. */
    public long backlog() {
        return partitions.stream().mapToLong(PartitionStatus::backlog).sum();
    }
}
