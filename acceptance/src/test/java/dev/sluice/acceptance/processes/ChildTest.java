package dev.sluice.acceptance.processes;

import static dev.sluice.acceptance.processes.WorkerProcesses.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChildTest {
    /** Starts a process, freezes it and waits. */
    static final class Parent {
        private Parent() {}

        public static void main(String[] args) {
            Child child = Child.start(new ProcessBuilder("sleep", "600"), Path.of(args[0]));
            child.freeze();
            System.out.println("frozen");
            child.awaitExit();
        }
    }

    @Test
    void aFrozenChildEndsWhenItsParentIsKilled(@TempDir Path directory) {
        String log = directory.resolve("sleep.log").toString();
        List<ProcessHandle> family;
        try (Child parent = Child.start(Child.java(List.of(), Parent.class, log), directory.resolve("parent.log"))) {
            eventually().until(() -> parent.output().contains("frozen"));
            family = parent.children();
        }

        assertThat(family).as("the child and its guard").hasSize(2);
        // One that has ended and is not yet reaped counts as alive, but has no command.
        eventually()
                .until(() -> family.stream()
                        .allMatch(process -> process.info().command().isEmpty()));
    }
}
