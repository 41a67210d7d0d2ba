package dev.sluice.consumer.internal.attempt;

import dev.sluice.consumer.AttemptEnd;
import dev.sluice.consumer.Interceptor;
import dev.sluice.consumer.TaskContext;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** One pass through a chain of interceptors, for one attempt or batch. Used by the handler's thread. */
final class Interception {
    /** What the chain leads to. */
    interface Work {
        void run() throws Exception;
    }

    private final List<Interceptor> chain;
    private final List<Attempt> attempts;
    private final Work work;
    // An interceptor may pass the call to another thread.
    private volatile boolean reached;
    private volatile boolean over;

    Interception(List<Interceptor> chain, List<Attempt> attempts, Work work) {
        this.chain = chain;
        this.attempts = attempts;
        this.work = work;
    }

    void run() throws Exception {
        try {
            new Link(0).run();
        } finally {
            over = true;
        }
    }

    /** Whether every interceptor let the call through. */
    boolean reachedWork() {
        return reached;
    }

    private final class Link implements Interceptor.Next {
        private final int index;

        Link(int index) {
            this.index = index;
        }

        @Override
        public void run() throws Exception {
            checkNotOver();
            if (index < chain.size()) {
                chain.get(index).intercept(attempts.get(0), new Link(index + 1));
            } else {
                reached = true;
                work.run();
            }
        }

        @Override
        public List<TaskContext> tasks() {
            return Collections.unmodifiableList(attempts);
        }

        @Override
        public void whenEnded(Consumer<AttemptEnd> listener) {
            Objects.requireNonNull(listener, "listener");
            checkNotOver();
            for (Attempt attempt : attempts) {
                attempt.endListeners = Stream.concat(attempt.endListeners.stream(), Stream.of(listener))
                        .toList();
            }
        }

        private void checkNotOver() {
            if (over) {
                throw new IllegalStateException("an interceptor must use next before it returns");
            }
        }
    }
}
