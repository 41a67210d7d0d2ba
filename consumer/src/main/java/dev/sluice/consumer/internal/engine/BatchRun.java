package dev.sluice.consumer.internal.engine;

import dev.sluice.consumer.BatchHandler;
import dev.sluice.consumer.CancelReason;
import dev.sluice.consumer.TaskContext;
import dev.sluice.consumer.internal.attempt.Binding;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One call of a batch handler. It leaves each attempt ended, with its own error if it has one. */
final class BatchRun {
    private BatchRun() {}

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

    static <T> void run(Binding.Batched<T> binding, Attempt first) {
        List<Item<T>> items = new ArrayList<>();
        for (Attempt attempt = first; attempt != null; attempt = attempt.nextInBatch) {
            try {
                if (attempt.begin()) {
                    items.add(new Item<>(attempt, binding.decode(attempt.delivery.record)));
                    continue;
                }
            } catch (Throwable e) {
                attempt.thrown = e;
            }
            attempt.endHere();
        }
        Throwable thrown = null;
        try {
            if (!items.isEmpty()) {
                binding.handler().handle(List.copyOf(items));
            }
        } catch (Throwable e) {
            thrown = e;
        }
        items.forEach(item -> item.attempt.endHere());

        // They share a thread, so one task's cancellation may have cut the work on any of them short.
        List<CancelReason> cancellations = items.stream()
                .flatMap(item -> item.attempt.cancellation().stream())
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
