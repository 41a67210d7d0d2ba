package dev.sluice.consumer.process;

import dev.sluice.consumer.TaskContext;
import dev.sluice.consumer.process.PoolProtocol.Reply;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** A warm child, which one task at a time owns. */
final class PoolChild {
    private record Request(String taskId, CompletableFuture<Optional<Reply>> reply) {}

    private final ChildLog log = new ChildLog("pool process");
    private final Child child;
    private volatile @Nullable Request request;
    private volatile boolean hasReplied;

    PoolChild(Children children, String command) throws IOException {
        child = children.start(List.of("-c", command), Map.of(), log, PoolProtocol.MAX_REPLY_BYTES, this::onLine);
        var unused = child.exit().whenComplete((exit, error) -> giveUp(request));
    }

    Child child() {
        return child;
    }

    boolean hasReplied() {
        return hasReplied;
    }

    boolean isBusy() {
        return request != null;
    }

    /** Empty if the child died first. If the caller is interrupted, the child is killed. */
    Optional<Reply> run(byte[] line, TaskContext task) throws InterruptedException, ExecutionException {
        Request mine = new Request(task.id(), new CompletableFuture<>());
        log.beginTask(task.id());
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
        Request current = request;
        Optional<Reply> reply = current == null ? Optional.empty() : PoolProtocol.reply(line, current.taskId());
        if (current == null || reply.isEmpty()) {
            log.stdout(line);
            return;
        }
        hasReplied = true;
        request = null;
        log.forgetTail();
        current.reply().complete(reply);
    }

    private static void giveUp(@Nullable Request request) {
        if (request != null) {
            request.reply().complete(Optional.empty());
        }
    }
}
