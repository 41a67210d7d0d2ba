package dev.sluice.consumer.internal.threads;

import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Stops the worker when a thread of one of its Kafka clients dies. Kafka only logs that, and leaves a producer that
 * never sends or a member that never shows it is alive. It has no hook for it either, so the threads are found by their
 * names. For one thread at a time.
 */
public final class KafkaThreads {
    private static final List<String> OF_CLIENTS =
            List.of("kafka-admin-client-thread", "kafka-producer-network-thread");
    private static final String HEARTBEAT = "kafka-coordinator-heartbeat-thread | ";

    private final Supervisor supervisor;
    private final ThreadGroup group = Thread.currentThread().getThreadGroup();
    private final Set<String> heartbeats;
    private final Set<Thread> known = Collections.newSetFromMap(new WeakHashMap<>());

    /** Make it on the thread that starts the worker, before any client. */
    public KafkaThreads(Collection<String> consumerGroups, Supervisor supervisor) {
        this.supervisor = supervisor;
        this.heartbeats = consumerGroups.stream().map(HEARTBEAT::concat).collect(Collectors.toSet());
        known.addAll(named(name -> name.startsWith("kafka-")));
    }

    /** Watches the admin clients and producers that have been made since. */
    public void watchClients() {
        named(name -> OF_CLIENTS.stream().anyMatch(name::startsWith)).forEach(this::watch);
    }

    /** Call again and again: a consumer starts this thread when it joins. */
    public void watchHeartbeats() {
        named(heartbeats::contains).forEach(this::watch);
    }

    private void watch(Thread thread) {
        Thread.UncaughtExceptionHandler kafkas = thread.getUncaughtExceptionHandler();
        if (kafkas != null && known.add(thread)) {
            thread.setUncaughtExceptionHandler((dead, error) -> {
                supervisor.abort(error);
                kafkas.uncaughtException(dead, error);
            });
        }
    }

    private List<Thread> named(Predicate<String> name) {
        Thread[] threads = new Thread[2 * group.activeCount() + 16];
        return Arrays.stream(threads, 0, group.enumerate(threads))
                .filter(thread -> name.test(thread.getName()))
                .toList();
    }
}
