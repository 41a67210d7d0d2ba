package dev.sluice.bench.micro;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** The core's cost for one task, from reading it to finishing it, with 8,000 others in memory. */
public class Scheduling extends Brief {
    /** 0 for tasks with no key. */
    @Param({"0", "1", "1000", "100000"})
    public int keys;

    private Backlog backlog = new Backlog(0);

    @Setup
    public void fill() {
        backlog = new Backlog(keys);
    }

    @Benchmark
    @OperationsPerInvocation(Backlog.POLL)
    public void task() {
        backlog.read();
        for (int i = 0; i < Backlog.POLL; i++) {
            backlog.core.finish(backlog.take(0), 0);
        }
    }
}
