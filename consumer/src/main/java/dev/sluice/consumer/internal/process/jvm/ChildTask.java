package dev.sluice.consumer.internal.process.jvm;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.common.internal.text.Text;
import dev.sluice.common.internal.wire.TaskHeaders;
import dev.sluice.consumer.CancelReason;
import dev.sluice.consumer.TaskContext;
import dev.sluice.consumer.internal.attempt.Failure;
import dev.sluice.consumer.internal.attempt.RemoteFailure;
import dev.sluice.consumer.internal.attempt.Result;
import dev.sluice.consumer.internal.attempt.SavedState;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/** An attempt as a handler in a child JVM sees it. It never sees a cancellation, which kills the JVM. */
final class ChildTask implements TaskContext {
    private static final int MAX_MESSAGE = 16 << 10;

    final ConsumerRecord<byte[], byte[]> record;

    private final int place;
    private final Request.Item item;
    private final Consumer<Report> reports;
    private final boolean tracked;
    private volatile @Nullable String saved;
    private volatile @Nullable Object result;
    private volatile @Nullable Throwable error;
    /** Guarded by this, so that a thread which the handler left behind cannot report on the next task. */
    private boolean ended;

    ChildTask(Request request, int place, Consumer<Report> reports) {
        this.place = place;
        this.item = request.items().get(place);
        this.reports = reports;
        this.saved = item.saved();
        record = new ConsumerRecord<>(request.queue(), 0, 0, item.key(), item.value());
        item.headers().forEach(header -> record.headers().add(header.name(), header.value()));
        tracked = header(TaskHeaders.TRACK) != null;
    }

    void fail(Throwable error) {
        this.error = error;
    }

    /** Its own error comes before what the whole call threw. */
    synchronized void end(@Nullable Throwable thrown) {
        ended = true;
        Throwable cause = error != null ? error : thrown;
        reports.accept(
                cause != null
                        ? new Report(place, null, null, describe(cause), null)
                        : new Report(place, null, null, null, tracked ? Result.of(result) : null));
    }

    /** A JVM that ran out of memory is not fit for another task, so that ends it. */
    private static RemoteFailure describe(Throwable thrown) {
        Failure failure = Failure.of(thrown);
        if (failure.outOfMemory()) {
            throw new OutOfMemoryError(failure.error());
        }
        return RemoteFailure.of(failure, failure.stack());
    }

    @Override
    public synchronized void progress(double fraction, @Nullable String message) {
        if (tracked && !ended) {
            var progress = new Report.Progress(fraction, message == null ? null : Text.cap(message, MAX_MESSAGE));
            reports.accept(new Report(place, progress, null, null, null));
        }
    }

    /** It does not wait to hear whether the worker has room for the state. */
    @Override
    public synchronized boolean save(Object state) {
        String json = SavedState.write(state);
        if (ended) {
            return false;
        }
        saved = json;
        reports.accept(new Report(place, null, json, null, null));
        return true;
    }

    @Override
    public <T> Optional<T> saved(Class<T> type) {
        return SavedState.read(saved, type);
    }

    @Override
    public void result(@Nullable Object result) {
        this.result = result;
    }

    @Override
    public String id() {
        return item.id();
    }

    @Override
    public String queue() {
        return record.topic();
    }

    @Override
    public @Nullable String type() {
        return header(TaskHeaders.TYPE);
    }

    @Override
    public @Nullable String key() {
        return item.key() == null ? null : new String(item.key(), UTF_8);
    }

    @Override
    public byte @Nullable [] keyBytes() {
        return item.key() == null ? null : item.key().clone();
    }

    @Override
    public int attempt() {
        return item.attempt();
    }

    @Override
    public int redrives() {
        return item.redrives();
    }

    @Override
    public Instant publishedAt() {
        return item.publishedAt();
    }

    @Override
    public @Nullable String header(String name) {
        return TaskHeaders.text(record.headers(), name);
    }

    @Override
    public Headers headers() {
        return new RecordHeaders(record.headers().toArray());
    }

    @Override
    public Optional<CancelReason> cancellation() {
        return Optional.empty();
    }

    @Override
    public void onCancel(Consumer<CancelReason> callback) {}
}
