package dev.sluice.consumer.core;

import java.util.ArrayList;
import java.util.List;

/** The running jobs, in no order. */
final class Slots {
    private final int capacity;
    private final List<Job> jobs = new ArrayList<>();

    Slots(int capacity) {
        this.capacity = capacity;
    }

    int busy() {
        return jobs.size();
    }

    int free() {
        return capacity - jobs.size();
    }

    void occupy(Job job) {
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
    }

    List<Job> running() {
        return List.copyOf(jobs);
    }
}
