package dev.sluice.consumer;

import java.util.List;
import java.util.function.Consumer;

/**
 * Code that runs around every call of a worker's handlers, on the handler's thread: to set up a context, open a
 * transaction or refuse a task. Called from many threads at once.
 */
@FunctionalInterface
public interface Interceptor {
    /**
     * Stands in for the handler: returning is success, and throwing fails the attempt or gives a {@link Verdict}.
     *
     * <p>For a batch it is called once, with the first task. If it then does not call {@code next.run()}, only that
     * task has been dealt with, and it is called again for the rest.
     */
    void intercept(TaskContext task, Next next) throws Exception;

    /** The interceptors that were added later, and then the handler. Valid until {@link #intercept} returns. */
    interface Next {
        /**
         * Decodes the payload and calls the handler, and throws what they throw. For an asynchronous handler it returns
         * as soon as the handler has returned its stage; use {@link #whenEnded} to hear how that ends.
         */
        void run() throws Exception;

        /** The tasks of this call: one, or a whole batch. */
        List<TaskContext> tasks();

        /**
         * Calls the listener for each of the tasks once its outcome is decided, on the thread that ended the attempt.
         * What the listener throws is logged, and changes nothing.
         */
        void whenEnded(Consumer<AttemptEnd> listener);
    }
}
