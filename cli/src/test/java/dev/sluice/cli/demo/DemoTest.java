package dev.sluice.cli.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.cli.Forked;
import dev.sluice.cli.Http;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class DemoTest {
    @TempDir
    Path folder;

    @Test
    void tellsTheWholeStoryAndCleansUp() throws IOException, InterruptedException {
        try (Forked demo = Forked.start(folder, "demo")) {
            demo.assertExits(0);

            assertThat(demo.output())
                    .containsSubsequence(
                            "partitions are paused", "One worker: ", "Three workers: ", "dlq show", "is corrupt")
                    .contains("photo-7: attempt 4", "ok  2000 thumbnails")
                    .doesNotContain("\033", "\r");
            assertThat(folder).isDirectoryNotContaining("glob:**/sluice-demo-*");
        }
    }

    @Test
    void keepsItsQueuesBusyForTheDashboardUntilStopped() throws IOException, InterruptedException {
        try (Forked demo = Forked.start(folder, "demo", "--serve")) {
            await().atMost(Duration.ofMinutes(2)).until(() -> demo.output().contains("Ctrl-C ends it"));
            Http api = new Http(demo.output().replaceAll("(?s).*Open (\\S+).*", "$1"));

            await().atMost(Duration.ofMinutes(2)).untilAsserted(() -> {
                JsonNode mail = api.get("/api/queues/mail").json();
                assertThat(mail.get("dead").asInt()).isPositive();
                assertThat(mail.get("running").asInt()).isPositive();
            });

            demo.process().destroy();
            demo.assertExits(0);
            assertThat(folder).isDirectoryNotContaining("glob:**/sluice-demo-*");
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void cleansUpAfterCtrlC() throws IOException, InterruptedException {
        try (Forked demo = Forked.startAsJob(folder, "demo")) {
            await().atMost(Duration.ofMinutes(2)).until(() -> demo.output().contains("partitions are paused"));
            List<ProcessHandle> workers = demo.process().descendants().toList();
            assertThat(folder).isDirectoryContaining("glob:**/sluice-demo-*");

            demo.pressCtrlC();

            demo.assertExits(1);
            assertThat(demo.output()).contains("the demo was stopped");
            assertThat(workers).isNotEmpty().noneMatch(ProcessHandle::isAlive);
            assertThat(folder).isDirectoryNotContaining("glob:**/sluice-demo-*");
        }
    }
}
