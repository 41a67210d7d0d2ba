package dev.sluice.consumer;

/** Runs tasks of one type. Called from many threads at once, and at least once for each task. */
@FunctionalInterface
public interface Handler<T> {
    /**
     * Returning is success, unless the attempt was {@linkplain TaskContext#cancellation() cancelled} first. Throwing
     * retries; throw a {@link Verdict} to say more.
     */
    void handle(T payload, TaskContext task) throws Exception;
}
