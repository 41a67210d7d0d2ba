package dev.sluice.consumer.internal.process;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** A file to which children append process ids. */
record Pids(Path file) {
    List<ProcessHandle> awaitAlive(int count) throws IOException {
        await().atMost(Duration.ofSeconds(30)).ignoreExceptions().until(() -> lines().size() >= count);
        return lines().stream()
                .flatMap(pid -> ProcessHandle.of(Long.parseLong(pid)).stream())
                .toList();
    }

    List<String> lines() throws IOException {
        return Files.readAllLines(file);
    }

    /** An orphan that nobody has reaped counts as alive, but has no command any more. */
    static void awaitDead(List<ProcessHandle> processes) {
        await().atMost(Duration.ofSeconds(30))
                .until(() -> processes.stream()
                        .noneMatch(p -> p.isAlive() && p.info().command().isPresent()));
    }

    @Override
    public String toString() {
        return "'" + file + "'";
    }
}
