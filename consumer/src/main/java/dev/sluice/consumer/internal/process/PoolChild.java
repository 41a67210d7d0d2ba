package dev.sluice.consumer.internal.process;

import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A warm child, which one task at a time owns. */
final class PoolChild {
    private record Request<R>(Function<String, Optional<R>> reader, CompletableFuture<Optional<R>> reply) {}

    private final ChildLog log = new ChildLog("pool process");
    private final CompletableFuture<Boolean> ready = new CompletableFuture<>();
    private final Child child;
    private volatile @Nullable Request<?> request;
    private volatile boolean hasReplied;

    PoolChild(Children children, Program program) throws IOException {
        if (!program.greets()) {
            ready.complete(true);
        }
        child = children.start(
                program.arguments(), Map.of(), log, PoolProtocol.MAX_REPLY_BYTES, this::onLine, log::stderr);
        var unused = child.exit().whenComplete((exit, error) -> {
            ready.complete(false);
            giveUp(request);
        });
    }

    Child child() {
        return child;
    }

    /** False if it died before it could take a task. */
    boolean awaitReady() {
        return ready.join();
    }

    boolean hasReplied() {
        return hasReplied;
    }

    boolean isBusy() {
        return request != null;
    }

    void log(String line) {
        log.stdout(line);
    }

    /**
     * Sends the line, and gives the child's lines to {@code reader} until it finds the reply. Empty if the child died
     * first. If the caller is interrupted, the child is killed.
     */
    <R> Optional<R> run(byte[] line, String taskId, Function<String, Optional<R>> reader)
            throws InterruptedException, ExecutionException {
        Request<R> mine = new Request<>(reader, new CompletableFuture<>());
        log.beginTask(taskId);
        request = mine;
        if (child.exit().isDone()) {
            giveUp(mine);
        }
        child.send(line);
        try {
            return mine.reply().get();
        } catch (InterruptedException e) {
            child.kill();
            throw e;
        }
    }

    private void onLine(String line) {
        Request<?> current = request;
        if (current != null) {
            read(line, current);
        } else if (!ready.complete(true)) {
            log(line);
        }
    }

    private <R> void read(String line, Request<R> current) {
        Optional<R> reply = current.reader().apply(line);
        if (reply.isPresent()) {
            hasReplied = true;
            request = null;
            log.forgetStderr();
            current.reply().complete(reply);
        }
    }

    private static void giveUp(@Nullable Request<?> request) {
        if (request != null) {
            request.reply().complete(Optional.empty());
        }
    }
}
