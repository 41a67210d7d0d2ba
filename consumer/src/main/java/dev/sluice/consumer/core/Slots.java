package dev.sluice.consumer.core;

import java.util.ArrayList;
import java.util.List;

/** The running jobs, in no order. A batch takes one slot. */
final class Slots {
    private final int capacity;
    private final List<Job> jobs = new ArrayList<>();

    private int busy;

    Slots(int capacity) {
        this.capacity = capacity;
    }

    int busy() {
        return busy;
    }

    int free() {
        return capacity - busy;
    }

    int capacity() {
        return capacity;
    }

    void occupy(Job job, boolean leads) {
        job.leads = leads;
        busy += leads ? 1 : 0;
        job.slot = jobs.size();
        jobs.add(job);
    }

    void vacate(Job job) {
        if (job.slot < 0) {
            throw new IllegalStateException("the job at offset " + job.offset + " is not running");
        }
        Job last = jobs.remove(jobs.size() - 1);
        if (last != job) {
            last.slot = job.slot;
            jobs.set(job.slot, last);
        }
        job.slot = -1;
        job.nextInBatch = null;
        busy -= job.leads ? 1 : 0;
    }

    List<Job> running() {
        return List.copyOf(jobs);
    }
}
