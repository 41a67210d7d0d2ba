package dev.sluice.consumer;

import java.util.List;

/**
 * Runs several tasks of one type in one call, and in one slot. A batch has at most one task of each key, so key order
 * holds whichever of them fail.
 */
@FunctionalInterface
public interface BatchHandler<T> {
    /** Returning is success for every item that was not failed. Throwing fails every such item. */
    void handle(List<Item<T>> batch) throws Exception;

    /** One task of a batch. */
    interface Item<T> {
        T payload();

        TaskContext task();

        /** As if a {@link Handler} had thrown this for the task. It can be a {@link Verdict}. */
        void fail(Throwable error);
    }
}
