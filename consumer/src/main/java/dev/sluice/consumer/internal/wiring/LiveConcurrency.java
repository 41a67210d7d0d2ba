package dev.sluice.consumer.internal.wiring;

import static java.util.Objects.requireNonNull;

import dev.sluice.common.Fleet;
import dev.sluice.consumer.internal.attempt.Binding;
import dev.sluice.consumer.internal.engine.QueueDoor;
import dev.sluice.consumer.internal.process.PoolHandler;
import dev.sluice.consumer.internal.process.Pooled;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings the concurrency that is set for each of a worker's queues to the core and to the pools of children. Used by
 * the control reader's thread.
 */
final class LiveConcurrency {
    private static final Logger LOG = LoggerFactory.getLogger(LiveConcurrency.class);

    private final WorkerPlan plan;
    /** For each pool, how many tasks of each queue the types' own caps let it have at once. */
    private final Map<Pooled, Map<Fleet, Long>> pools = new HashMap<>();

    private final Map<Fleet, Integer> inForce = new HashMap<>();

    LiveConcurrency(WorkerPlan plan) {
        this.plan = plan;

        for (WorkerPlan.Queue queue : plan.queues()) {
            inForce.put(queue.fleet(), plan.concurrency());
            for (WorkerPlan.Type type : queue.types()) {
                Pooled pool = poolOf(type);
                // One that is smaller than the worker's concurrency was made so on purpose, and stays as it is.
                if (pool != null && pool.size() >= plan.concurrency()) {
                    pools.computeIfAbsent(pool, same -> new HashMap<>())
                            .merge(queue.fleet(), (long) type.policy().concurrency(), Long::sum);
                }
            }
        }
    }

    /** With 0, the queue goes back to the worker's own concurrency. */
    void set(Fleet fleet, QueueDoor door, int tasks) {
        int possible = tasks == 0 ? plan.concurrency() : possible(fleet, tasks);
        inForce.put(fleet, possible);
        int most = Math.min(Pooled.MAX_SIZE, Collections.max(inForce.values()));
        pools.forEach((pool, caps) -> {
            long atOnce = caps.entrySet().stream()
                    .mapToLong(cap -> Math.min(cap.getValue(), requireNonNull(inForce.get(cap.getKey()))))
                    .sum();
            // One that is larger than the worker's concurrency may serve other workers too.
            int least = pool.size() > plan.concurrency() ? pool.size() : 1;
            pool.limit((int) Math.max(least, Math.min(most, atOnce)));
        });
        door.concurrency(possible);
    }

    /** A task that had a slot but no child would use up its timeout while it waited. */
    private int possible(Fleet fleet, int tasks) {
        if (tasks <= Pooled.MAX_SIZE
                || pools.values().stream()
                        .filter(caps -> caps.containsKey(fleet))
                        .allMatch(caps ->
                                caps.values().stream().mapToLong(cap -> cap).sum() <= Pooled.MAX_SIZE)) {
            return tasks;
        }
        LOG.warn(
                "queue {} is set to concurrency {}, but this worker runs {} at once, the most that a pool of processes can",
                fleet.label(),
                tasks,
                Pooled.MAX_SIZE);
        return Pooled.MAX_SIZE;
    }

    private static @Nullable Pooled poolOf(WorkerPlan.Type type) {
        if (type.pool() != null) {
            return type.pool().pool();
        }
        return type.binding() instanceof Binding.Blocking<?> blocking
                        && blocking.handler() instanceof PoolHandler handler
                ? handler.pool()
                : null;
    }
}
