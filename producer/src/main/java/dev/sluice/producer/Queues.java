package dev.sluice.producer;

import dev.sluice.common.Fleet;
import dev.sluice.common.internal.topics.Topics;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The queues known to exist, and the size of task that each takes. Thread-safe. */
final class Queues {
    /** For so long, a limit refuses tasks whose publisher cannot wait for it to be read again. */
    private static final Duration FRESH = Duration.ofSeconds(10);

    private record Limit(int bytes, long readAt) {}

    private final Topics topics;
    private final @Nullable Integer chosenLimit;
    private final Map<String, Limit> limits = new ConcurrentHashMap<>();
    private final Set<String> withDelayTopic = ConcurrentHashMap.newKeySet();
    private final Set<String> withStatusTopic = ConcurrentHashMap.newKeySet();

    Queues(Topics topics, @Nullable Integer chosenLimit) {
        this.topics = topics;
        this.chosenLimit = chosenLimit;
    }

    /** Makes sure that the task's topics exist and will take it. Waits for Kafka if that is not known yet. */
    void admit(EncodedTask task) {
        String queue = task.queue();
        Limit known = limits.get(queue);
        // The topic's limit may have been raised since it was read.
        check(task, known == null || exceeds(task, known) ? open(queue) : known);
        if (lacksDelayTopic(task)) {
            topics.ensureFleet(Fleet.of(queue), Topics.DEFAULT_PARTITIONS);
            withDelayTopic.add(queue);
        }
        if (lacksStatusTopic(task)) {
            topics.ensureStatus(Fleet.of(queue));
            withStatusTopic.add(queue);
        }
    }

    /** Like {@link #admit}, but returns false in place of asking Kafka. */
    boolean admitAtOnce(EncodedTask task) {
        Limit known = limits.get(task.queue());
        if (known == null || (exceeds(task, known) && System.nanoTime() - known.readAt() > FRESH.toNanos())) {
            check(task, null);
            return false;
        }
        check(task, known);
        return !lacksDelayTopic(task) && !lacksStatusTopic(task);
    }

    /** The next task for this queue looks at its topics again. */
    void forget(String queue) {
        limits.remove(queue);
        withDelayTopic.remove(queue);
        withStatusTopic.remove(queue);
    }

    private boolean lacksDelayTopic(EncodedTask task) {
        return task.due() != null && !withDelayTopic.contains(task.queue());
    }

    private boolean lacksStatusTopic(EncodedTask task) {
        return task.queued() != null && !withStatusTopic.contains(task.queue());
    }

    /** A delayed task is held to the topic's limit in any case: refused when due, it could never enter its queue. */
    private boolean exceeds(EncodedTask task, Limit ofTopic) {
        return task.bytes() > ofTopic.bytes() && (chosenLimit == null || task.due() != null);
    }

    private void check(EncodedTask task, @Nullable Limit ofTopic) {
        if (chosenLimit != null && task.bytes() > chosenLimit) {
            throw new TaskTooLargeException(task.queue(), task.bytes(), chosenLimit, "the publisher's maxTaskBytes");
        }
        if (ofTopic != null && exceeds(task, ofTopic)) {
            throw new TaskTooLargeException(
                    task.queue(), task.bytes(), ofTopic.bytes(), "the topic's max.message.bytes");
        }
    }

    private Limit open(String queue) {
        topics.awaitLeaders(topics.ensureQueue(queue, Topics.DEFAULT_PARTITIONS));
        Limit limit = new Limit(topics.maxRecordBytes(queue), System.nanoTime());
        limits.put(queue, limit);
        return limit;
    }
}
