package dev.sluice.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testkit.InMemoryQueue;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ImportsTest {
    @Test
    void aRetryGoesOnFromThePageThatFailed() {
        List<Integer> pages = new ArrayList<>();
        var queue = InMemoryQueue.of(worker -> Imports.register(worker, (file, page) -> {
            pages.add(page);
            if (pages.size() == 3) {
                throw new IOException("the catalog is busy");
            }
        }));
        queue.publish(Imports.IMPORT.task(new Imports.Upload("spring.csv", 4)));

        queue.advance(Duration.ofMinutes(1));

        assertThat(pages).containsExactly(0, 1, 2, 2, 3);
    }
}
