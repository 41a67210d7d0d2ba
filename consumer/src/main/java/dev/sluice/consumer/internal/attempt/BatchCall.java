package dev.sluice.consumer.internal.attempt;

import static java.util.Objects.requireNonNull;

import dev.sluice.consumer.BatchHandler;
import dev.sluice.consumer.CancelReason;
import dev.sluice.consumer.Interceptor;
import dev.sluice.consumer.TaskContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One call of a batch handler. It leaves each attempt ended, with its own error if it has one. */
final class BatchCall<T> {
    private static final class Item<T> implements BatchHandler.Item<T> {
        private final Attempt attempt;
        private final T payload;
        private volatile @Nullable Throwable error;

        Item(Attempt attempt, T payload) {
            this.attempt = attempt;
            this.payload = payload;
        }

        @Override
        public T payload() {
            return payload;
        }

        @Override
        public TaskContext task() {
            return attempt;
        }

        @Override
        public void fail(Throwable error) {
            this.error = Objects.requireNonNull(error, "error");
        }
    }

    private final Binding.Batched<T> binding;
    private final List<Interceptor> interceptors;
    private final Map<Attempt, Throwable> undecodable = new HashMap<>();
    private List<Item<T>> items = List.of();

    BatchCall(Binding.Batched<T> binding, List<Interceptor> interceptors) {
        this.binding = binding;
        this.interceptors = interceptors;
    }

    void run(List<Attempt> batch) {
        List<Attempt> left = batch;
        while (!left.isEmpty() && !runAll(left)) {
            // Ending the first has cleared the thread's interrupt, so those that were cancelled meanwhile must not
            // start.
            Map<Boolean, List<Attempt>> cancelled =
                    left.stream().skip(1).collect(Collectors.partitioningBy(attempt -> attempt.cancelReason() != null));
            requireNonNull(cancelled.get(true)).forEach(Attempt::endHere);
            left = requireNonNull(cancelled.get(false));
        }
    }

    /** Returns false if an interceptor dealt with the first task by itself, and the others are still to run. */
    private boolean runAll(List<Attempt> batch) {
        var listenersBefore = batch.get(0).endListeners;
        Interception call = new Interception(interceptors, batch, () -> callHandler(batch));
        Throwable thrown = null;
        try {
            call.run();
        } catch (Throwable e) {
            thrown = e;
        }
        if (call.reachedWork()) {
            end(batch, thrown);
            return true;
        }
        batch.get(0).thrown = thrown;
        batch.get(0).endHere();
        batch.stream().skip(1).forEach(attempt -> attempt.endListeners = listenersBefore);
        return false;
    }

    /** An interceptor may call it more than once, and the last call counts. */
    private void callHandler(List<Attempt> batch) throws Exception {
        undecodable.clear();
        items = new ArrayList<>(batch.size());
        for (Attempt attempt : batch) {
            try {
                items.add(new Item<>(attempt, binding.decode(attempt.task.record)));
            } catch (Throwable e) {
                undecodable.put(attempt, e);
            }
        }
        if (!items.isEmpty()) {
            binding.handler().handle(List.copyOf(items));
        }
    }

    private void end(List<Attempt> batch, @Nullable Throwable thrown) {
        batch.forEach(Attempt::endHere);
        undecodable.forEach((attempt, error) -> attempt.thrown = error);
        // They share a thread, so one task's cancellation may have cut the work on any of them short.
        List<CancelReason> cancellations = batch.stream()
                .map(Attempt::cancelReason)
                .filter(Objects::nonNull)
                .toList();
        for (Item<T> item : items) {
            Throwable own = item.error;
            item.attempt.thrown = own != null ? own : thrown;
            if (!cancellations.isEmpty()) {
                item.attempt.countAs(
                        cancellations.contains(CancelReason.TIMEOUT) ? CancelReason.TIMEOUT : CancelReason.REVOKED);
            }
        }
    }
}
