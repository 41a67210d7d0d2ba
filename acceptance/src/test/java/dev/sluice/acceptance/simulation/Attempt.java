package dev.sluice.acceptance.simulation;

import dev.sluice.acceptance.simulation.Entry.Loaded;

/** One run of a task, with what the core said of it at its start. */
final class Attempt {
    final Loaded job;
    final Holding holding;
    final Shard shard;
    final int number;
    final boolean alone;
    boolean cancelled;

    Attempt(Loaded job, Holding holding) {
        this.job = job;
        this.holding = holding;
        this.shard = holding.shard;
        this.number = 1 + job.entry.earlierAttempts + job.failures();
        this.alone = job.alone();
    }

    boolean isOrphan() {
        return job.partition().isDropped();
    }
}
