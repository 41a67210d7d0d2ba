package dev.sluice.producer;

import dev.sluice.common.topics.Topics;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The queues known to exist, and the size of task that each takes. Thread-safe. */
final class Queues {
    private final Topics topics;
    private final @Nullable Integer chosenLimit;
    private final Map<String, Integer> limits = new ConcurrentHashMap<>();

    Queues(Topics topics, @Nullable Integer chosenLimit) {
        this.topics = topics;
        this.chosenLimit = chosenLimit;
    }

    /** Makes sure that the task's queue exists and will take it. */
    void admit(EncodedTask task) {
        String queue = task.record().topic();
        Integer known = limits.get(queue);
        // The topic's limit may have been raised since it was read.
        int limit = known == null || (task.bytes() > known && chosenLimit == null) ? open(queue) : known;
        if (task.bytes() > limit) {
            String setting = chosenLimit == null ? "the topic's max.message.bytes" : "the publisher's maxTaskBytes";
            throw new TaskTooLargeException(queue, task.bytes(), limit, setting);
        }
    }

    /** The next task for this queue looks at its topic again. */
    void forget(String queue) {
        limits.remove(queue);
    }

    private int open(String queue) {
        topics.ensureQueue(queue, Topics.DEFAULT_PARTITIONS);
        int limit = chosenLimit != null ? chosenLimit : topics.maxRecordBytes(queue);
        limits.put(queue, limit);
        return limit;
    }
}
