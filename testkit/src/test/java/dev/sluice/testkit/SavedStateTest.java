package dev.sluice.testkit;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.common.TaskType;
import dev.sluice.consumer.Ordering;
import dev.sluice.consumer.Verdict;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SavedStateTest {
    private static final TaskType<String> IMPORT = TaskType.json("imports", "import", String.class);

    record Place(int row) {}

    @ParameterizedTest
    @EnumSource
    void anAttemptGoesOnFromWhatTheLastOneSavedAndTheNextTaskStartsAfresh(Ordering ordering) {
        List<String> starts = new ArrayList<>();
        InMemoryQueue queue =
                InMemoryQueue.of(worker -> worker.ordering(ordering).handle(IMPORT, (file, task) -> {
                    int row = task.saved(Place.class).map(Place::row).orElse(0);
                    starts.add(file + row);
                    if (row < 3 && task.save(new Place(row + 1))) {
                        throw row == 1 ? Verdict.postpone(ofMinutes(1)) : Verdict.retryAfter(ofMinutes(1), "busy");
                    }
                }));

        for (String file : List.of("a", "b")) {
            queue.publish(IMPORT.task(file).key("k"));
            queue.advance(ofHours(1));
        }

        assertThat(starts).containsExactly("a0", "a1", "a2", "a3", "b0", "b1", "b2", "b3");
        assertThat(queue.successes(IMPORT)).hasSize(2);
    }
}
