package dev.sluice.consumer.internal.threads;

/** Lets any part stop the whole worker. The calls never block. */
public interface Supervisor {
    /** Drains, commits and stops, for this reason. */
    void stop(String why);

    /** Stops without another commit, because memory can no longer be trusted. To the next owner it is a crash. */
    void abort(Throwable cause);
}
