package dev.sluice.consumer.internal.process;

/** A pool of warm children, which follows a concurrency that is set while its worker runs. */
public interface Pooled {
    int MAX_SIZE = 1024;

    /** How many children it was made with. */
    int size();

    /** Keeps at most this many children from now on. One that has a task finishes it first. Does not block. */
    void limit(int children);
}
