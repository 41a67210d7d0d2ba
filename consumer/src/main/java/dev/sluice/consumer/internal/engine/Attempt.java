package dev.sluice.consumer.internal.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.common.internal.text.Text;
import dev.sluice.common.internal.wire.TaskHeaders;
import dev.sluice.consumer.CancelReason;
import dev.sluice.consumer.TaskContext;
import dev.sluice.consumer.internal.attempt.Failure;
import dev.sluice.consumer.internal.attempt.Unrunnable;
import io.micrometer.observation.Observation;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One run of a handler, and its cancellation. The monitor guards the thread, the callbacks and {@code ended}: an
 * interrupt is sent only while the thread still belongs to this attempt.
 */
final class Attempt implements TaskContext {
    private static final Logger LOG = LoggerFactory.getLogger(Attempt.class);

    final Delivery delivery;
    final long startedAt;
    final boolean alone;
    /** Whether it is among those sampled for the timers. */
    final boolean timed;

    final @Nullable Tracker tracker;

    // Owned by whichever thread ends the attempt.
    @Nullable
    Attempt nextInBatch;

    @Nullable
    Sprint sprint;

    @Nullable
    Throwable thrown;

    long endedAt;
    Outcome outcome = Outcome.FINISHED;

    /** The outcome as metrics name it, unless it is a success. */
    @Nullable
    String ending;

    @Nullable
    Failure failure;

    @Nullable
    Observation observation;

    private final int failures;
    private final boolean condemned;

    private @Nullable Thread thread = Thread.currentThread();
    private @Nullable List<Consumer<CancelReason>> callbacks;
    private @Nullable CompletableFuture<?> callbacksDone;
    /** Set while an asynchronous handler's stage is pending. */
    private @Nullable Runnable abandon;

    private boolean ended;

    private volatile @Nullable CancelReason cancellation;
    private volatile long cancelledAt;
    private volatile @Nullable Object result;

    /** Made under the engine's lock, by the thread that will run it. */
    Attempt(Delivery delivery, long startedAt, boolean timed) {
        this.delivery = delivery;
        this.startedAt = startedAt;
        this.timed = timed;
        this.failures = delivery.failures();
        this.alone = delivery.alone();
        this.condemned = delivery.condemned();
        this.tracker = delivery.tracked ? new Tracker(delivery, attempt()) : null;
    }

    /** Of a plain task in a sprint. Made with no lock, so it reads nothing of the delivery. */
    Attempt(Delivery delivery, long startedAt, Sprint sprint) {
        this.delivery = delivery;
        this.startedAt = startedAt;
        this.sprint = sprint;
        this.timed = false;
        this.failures = 0;
        this.alone = false;
        this.condemned = false;
        this.tracker = null;
    }

    /** Returns false if the task is cancelled, and throws if it must not reach its handler for another reason. */
    boolean begin() {
        if (delivery.isCancelled()) {
            countAs(CancelReason.CANCELLED);
            return false;
        }
        if (condemned) {
            throw Unrunnable.condemned();
        }
        if (delivery.newerFormat) {
            throw Unrunnable.newerFormat(Objects.requireNonNullElse(header(TaskHeaders.VERSION), ""));
        }
        Instant deadline = delivery.deadline();
        if (deadline != null && delivery.route.clock().instant().isAfter(deadline)) {
            throw Unrunnable.expired(deadline);
        }
        if (tracker != null) {
            tracker.started();
        }
        return true;
    }

    /** Marks an attempt whose handler is not running as cancelled, unless it already is. */
    synchronized void countAs(CancelReason reason) {
        if (cancellation == null) {
            cancelledAt = Long.MAX_VALUE;
            cancellation = reason;
        }
    }

    /** Ends a blocking attempt, on its thread, and leaves that thread fit for the next task. */
    void endHere() {
        CompletableFuture<?> pending;
        synchronized (this) {
            ended = true;
            thread = null;
            pending = callbacksDone;
        }
        boolean unused = Thread.interrupted();
        if (pending != null) {
            pending.join();
        }
    }

    /** Frees the thread. From now on, cancelling calls {@code abandon}; if that has happened already, this does. */
    void detach(Runnable abandon) {
        CompletableFuture<?> cancelled;
        synchronized (this) {
            thread = null;
            this.abandon = abandon;
            cancelled = callbacksDone;
        }
        boolean unused = Thread.interrupted();
        if (cancelled != null) {
            cancelled.join();
            abandon.run();
        }
    }

    /** Ends a detached attempt, unless it was cancelled: then its {@code abandon} ends it. */
    synchronized boolean endElsewhere() {
        ended = cancellation == null;
        return ended;
    }

    /** Never blocks: the user's callbacks run on {@code executor}. Only the first call counts. */
    synchronized void cancel(CancelReason reason, long now, Executor executor) {
        if (ended || cancellation != null) {
            return;
        }
        cancelledAt = now;
        cancellation = reason;
        List<Consumer<CancelReason>> toCall = callbacks == null ? List.of() : callbacks;
        Runnable last = abandon;
        callbacksDone = toCall.isEmpty() && last == null
                ? CompletableFuture.completedFuture(null)
                : CompletableFuture.runAsync(
                        () -> {
                            toCall.forEach(callback -> call(callback, reason));
                            if (last != null) {
                                last.run();
                            }
                        },
                        executor);
        if (thread != null) {
            thread.interrupt();
        }
    }

    /** Whether settling it is all that is left to do. */
    boolean isSimplyFinished() {
        return outcome == Outcome.FINISHED && nextInBatch == null && sprint == null;
    }

    long timesOutAt() {
        return startedAt + delivery.route.policy().timeout().toNanos();
    }

    /** When it was cancelled. Meaningless until then. */
    long cancelledAt() {
        return cancelledAt;
    }

    synchronized boolean hasThread() {
        return thread != null;
    }

    synchronized List<StackTraceElement> stack() {
        return thread == null ? List.of() : List.of(thread.getStackTrace());
    }

    boolean isFirstHere() {
        return failures == 0;
    }

    @Nullable
    Object result() {
        return result;
    }

    @Override
    public void result(@Nullable Object result) {
        this.result = result;
    }

    @Override
    public void progress(double fraction, @Nullable String message) {
        if (tracker != null) {
            tracker.progress(fraction > 0 ? Math.min(fraction, 1) : 0, message);
        }
    }

    @Override
    public void onCancel(Consumer<CancelReason> callback) {
        CancelReason already;
        synchronized (this) {
            already = cancellation;
            if (already == null) {
                if (callbacks == null) {
                    callbacks = new ArrayList<>(1);
                }
                callbacks.add(callback);
                return;
            }
        }
        call(callback, already);
    }

    private void call(Consumer<CancelReason> callback, CancelReason reason) {
        try {
            callback.accept(reason);
        } catch (Throwable e) {
            LOG.warn("a cancellation callback of task {} failed", this, e);
        }
    }

    @Override
    public Optional<CancelReason> cancellation() {
        return Optional.ofNullable(cancellation);
    }

    @Override
    public String id() {
        return delivery.id();
    }

    @Override
    public String queue() {
        return delivery.route.meters().queue();
    }

    @Override
    public @Nullable String type() {
        return header(TaskHeaders.TYPE);
    }

    @Override
    public @Nullable String key() {
        byte[] key = delivery.record.key();
        return key == null ? null : new String(key, UTF_8);
    }

    @Override
    public byte @Nullable [] keyBytes() {
        byte[] key = delivery.record.key();
        return key == null ? null : key.clone();
    }

    @Override
    public int attempt() {
        return (int) Math.min(Integer.MAX_VALUE, 1L + delivery.earlierAttempts() + failures);
    }

    @Override
    public Instant publishedAt() {
        return delivery.envelope().published();
    }

    @Override
    public @Nullable String header(String name) {
        return TaskHeaders.text(delivery.record.headers(), name);
    }

    @Override
    public Headers headers() {
        return new RecordHeaders(delivery.record.headers().toArray());
    }

    /** As logs name it. */
    @Override
    public String toString() {
        String type = type();
        return Text.line(
                id() + " (" + queue() + (type == null ? "" : "/" + type) + ", attempt " + attempt() + ")", 600);
    }
}
