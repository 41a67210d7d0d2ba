package dev.sluice.consumer.internal.engine;

import dev.sluice.common.TaskStatus;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.header.Header;

/**
 * A fleet's other homes for a task. The calls never block. A future completes when the broker has the task; sending is
 * retried until then, unless the task's partition is lost.
 */
public interface Destinations {
    CompletableFuture<?> delay(Delivery task, List<Header> headers, Instant due);

    CompletableFuture<?> deadLetter(Delivery task, List<Header> headers);

    /** A state that is not final is given up after a few seconds. */
    CompletableFuture<?> report(Delivery task, TaskStatus status);
}
