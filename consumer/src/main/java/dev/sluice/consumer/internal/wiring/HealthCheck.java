package dev.sluice.consumer.internal.wiring;

import dev.sluice.common.SluiceException;
import dev.sluice.consumer.Health;
import dev.sluice.consumer.internal.fetch.QueueLink;
import dev.sluice.consumer.internal.fetch.Shared;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sums up a worker's health from what its parts know already, so that it never waits for Kafka. Thread-safe. */
record HealthCheck(Shared shared, List<QueueLink> links, int concurrency, Watchdog watchdog) {
    private static final long OVERLOADED_WAIT_MILLIS = 10_000;
    private static final long OVERLOADED_LOOP_MILLIS = 1_000;

    Health health(@Nullable SluiceException failure, boolean draining, boolean stopped) {
        List<String> problems = new ArrayList<>(shared.problems().current());
        if (failure != null) {
            problems.add(0, String.valueOf(failure.getMessage()));
        }
        boolean live = failure == null && !stopped && !watchdog.isHopeless();
        boolean ready =
                live && !draining && problems.isEmpty() && links.stream().allMatch(QueueLink::hasJoined);
        var partitions =
                links.stream().flatMap(link -> link.partitions().stream()).toList();
        Health.PollLoop loop = links.stream()
                .map(QueueLink::pollLoop)
                .max(Comparator.comparingDouble(Health.PollLoop::delayP99Millis))
                .orElseThrow();
        return shared.engine()
                .inspect(core -> new Health(
                        live,
                        ready,
                        List.copyOf(problems),
                        loop.delayP99Millis() >= OVERLOADED_LOOP_MILLIS
                                || (core.busySlots() == concurrency && haveWaitedLong()),
                        concurrency,
                        core.busySlots(),
                        watchdog.utilisation(),
                        links.stream()
                                .mapToInt(link -> link.state().bufferedTasks())
                                .sum(),
                        links.stream()
                                .mapToLong(link -> link.state().bufferedBytes())
                                .sum(),
                        loop,
                        partitions));
    }

    private boolean haveWaitedLong() {
        long now = System.currentTimeMillis();
        return links.stream().anyMatch(link -> link.state().longestWait(now) >= OVERLOADED_WAIT_MILLIS);
    }
}
