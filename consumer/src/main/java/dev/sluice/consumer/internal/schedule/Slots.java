package dev.sluice.consumer.internal.schedule;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The running jobs, in no order. A batch takes one slot. */
final class Slots {
    private int capacity;
    private @Nullable Job[] jobs = new Job[0];

    /** The empty places of {@link #jobs}. The latest is reused first, as the processor still has it in cache. */
    private int[] empty = new int[0];

    private int emptyCount;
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

    /** What runs beyond a smaller size goes on. */
    void resize(int slots) {
        capacity = slots;
    }

    void occupy(Job job, boolean leads) {
        if (emptyCount == 0) {
            grow();
        }
        job.leads = leads;
        busy += leads ? 1 : 0;
        job.slot = empty[--emptyCount];
        jobs[job.slot] = job;
    }

    void vacate(Job job) {
        if (job.slot < 0) {
            throw new IllegalStateException("the job at offset " + job.offset + " is not running");
        }
        jobs[job.slot] = null;
        empty[emptyCount++] = job.slot;
        job.slot = -1;
        job.nextInBatch = null;
        busy -= job.leads ? 1 : 0;
    }

    List<Job> running() {
        List<Job> running = new ArrayList<>(jobs.length - emptyCount);
        for (Job job : jobs) {
            if (job != null) {
                running.add(job);
            }
        }
        return running;
    }

    private void grow() {
        int before = jobs.length;
        jobs = Arrays.copyOf(jobs, Math.max(64, before * 2));
        empty = new int[jobs.length];
        for (int place = jobs.length - 1; place >= before; place--) {
            empty[emptyCount++] = place;
        }
    }
}
