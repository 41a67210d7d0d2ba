package dev.sluice.acceptance.processes;

import dev.sluice.acceptance.processes.Journal.Entry;
import dev.sluice.acceptance.processes.Journal.Step;
import java.nio.file.Path;
import java.util.List;

/** One life of a {@link ScriptedWorker}. */
record WorkerProcess(Child process, Path journal) {
    /** Task numbers, in the order in which they started, with repeats. */
    List<Integer> started() {
        return tasks(Step.STARTED);
    }

    List<Integer> succeeded() {
        return tasks(Step.SUCCEEDED);
    }

    private List<Integer> tasks(Step step) {
        return Journal.read(journal).stream()
                .filter(entry -> entry.step() == step)
                .map(Entry::task)
                .toList();
    }
}
