package dev.sluice.producer.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TaskIdsTest {
    @Test
    void generatedIdsAreUniqueAndSortInOrderOfPublishing() {
        TaskIds ids = new TaskIds();
        String[] mine = IntStream.range(0, 10_000).mapToObj(n -> ids.next()).toArray(String[]::new);

        assertThat(Arrays.asList(mine)).isSorted().doesNotHaveDuplicates().allMatch(id -> id.matches("[0-9a-z]{26}"));
        assertThat(new TaskIds().next().substring(10)).isNotEqualTo(mine[0].substring(10));
    }
}
