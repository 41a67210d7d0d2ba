package dev.sluice.consumer.internal.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.consumer.CancelReason;
import dev.sluice.consumer.Handler;
import dev.sluice.consumer.TaskContext;
import dev.sluice.consumer.Verdict;
import dev.sluice.consumer.internal.attempt.SavedState;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;

/** One attempt, run as a worker would run it. Its outcome reads "ok", "cancelled" or "KIND: message". */
final class FakeTask implements TaskContext {
    final CompletableFuture<String> outcome = new CompletableFuture<>();
    volatile Object result;
    volatile String saved;

    private final byte[] key;
    private Thread thread;

    FakeTask(byte[] key) {
        this.key = key;
    }

    static FakeTask start(Handler<byte[]> handler, String payload) {
        return new FakeTask(null).begin(handler, payload.getBytes(UTF_8));
    }

    static String run(Handler<byte[]> handler, String payload) {
        return start(handler, payload).outcome.join();
    }

    FakeTask begin(Handler<byte[]> handler, byte[] payload) {
        thread = new Thread(() -> {
            try {
                handler.handle(payload, this);
                outcome.complete("ok");
            } catch (Verdict verdict) {
                outcome.complete(verdict.kind() + ": " + verdict.getMessage());
            } catch (InterruptedException e) {
                outcome.complete("cancelled");
            } catch (Exception e) {
                outcome.completeExceptionally(e);
            }
        });
        thread.start();
        return this;
    }

    String cancel() {
        thread.interrupt();
        return outcome.join();
    }

    @Override
    public String id() {
        return "t1";
    }

    @Override
    public String queue() {
        return "q";
    }

    @Override
    public String type() {
        return "send";
    }

    @Override
    public String key() {
        return key == null ? null : new String(key, UTF_8);
    }

    @Override
    public byte[] keyBytes() {
        return key;
    }

    @Override
    public int attempt() {
        return 2;
    }

    @Override
    public Instant publishedAt() {
        return Instant.EPOCH;
    }

    @Override
    public String header(String name) {
        return null;
    }

    @Override
    public Headers headers() {
        return new RecordHeaders();
    }

    @Override
    public Optional<CancelReason> cancellation() {
        return Optional.empty();
    }

    @Override
    public void onCancel(Consumer<CancelReason> callback) {}

    @Override
    public void progress(double fraction, String message) {}

    @Override
    public boolean save(Object state) {
        saved = SavedState.write(state);
        return true;
    }

    @Override
    public <T> Optional<T> saved(Class<T> type) {
        return SavedState.read(saved, type);
    }

    @Override
    public void result(Object result) {
        this.result = result;
    }
}
