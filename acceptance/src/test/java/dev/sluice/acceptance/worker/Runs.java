package dev.sluice.acceptance.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.consumer.Handler;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** Records the successes of tasks from {@link TestQueue#sendNumbered}, across any number of workers. */
public final class Runs {
    private record Success(String key, int number) {}

    private final List<Success> successes = new ArrayList<>();
    private final Set<String> runningKeys = ConcurrentHashMap.newKeySet();
    private final Set<String> overlaps = ConcurrentHashMap.newKeySet();

    public Handler<String> recording() {
        return recording((value, task) -> {});
    }

    public Handler<String> recording(Handler<String> work) {
        return (value, task) -> {
            String key = task.key() == null ? task.id() : task.key();
            if (!runningKeys.add(key)) {
                overlaps.add(key);
            }
            try {
                work.handle(value, task);
                add(new Success(key, Integer.parseInt(value)));
            } finally {
                runningKeys.remove(key);
            }
        };
    }

    public synchronized int count() {
        return successes.size();
    }

    public synchronized void assertEachOnceInKeyOrder(int tasks) {
        assertThat(overlaps).as("keys that ran twice at once").isEmpty();
        assertThat(successes.stream().mapToInt(Success::number).sorted().toArray())
                .isEqualTo(IntStream.range(0, tasks).toArray());
        Map<String, Integer> latest = new HashMap<>();
        assertThat(successes.stream().filter(run -> run.number() != latest.merge(run.key(), run.number(), Math::max)))
                .as("tasks that ran after a later one of their key")
                .isEmpty();
    }

    private synchronized void add(Success success) {
        successes.add(success);
    }
}
