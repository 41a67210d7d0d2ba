package dev.sluice.bench.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.bench.workload.Job;
import dev.sluice.bench.workload.Jobs;
import dev.sluice.bench.workload.Variant;
import dev.sluice.bench.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BoardTest {
    @Test
    void oneWorkerIsCaughtOvertakingOverlappingOrRepeatingAnother(@TempDir Path folder) throws IOException {
        Path file = Files.createFile(folder.resolve("board"));
        Board one = new Board(file);
        Board other = new Board(file);
        Jobs jobs = new Jobs(Workload.NO_OP, Variant.ONE_KEY, 2);
        Job first = jobs.next();
        Job second = jobs.next();

        assertThat(other.begin(second)).isFalse();
        assertThat(one.begin(first)).isTrue();
        assertThat(other.begin(second)).isFalse();
        one.end(first, 0);
        assertThat(other.begin(first)).isFalse();
        assertThat(other.begin(second)).isTrue();

        assertThat(one.violations()).isEqualTo(3);
        assertThat(other.doneBy(0)).isEqualTo(1);
    }
}
