package dev.sluice.consumer.internal.process;

import dev.sluice.consumer.TaskContext;
import dev.sluice.consumer.internal.attempt.SavedState;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * Picks the lines that save a state out of a command's output. They start with a word that is new for each attempt, so
 * that a payload or a download which the command prints cannot pass for one. Thread-safe.
 */
final class SaveLines {
    /** Leaves room for white space and escapes, which are not kept. */
    static final int MAX_LINE = 4 * SavedState.MAX_BYTES;

    final String word = "sluice-save-" + UUID.randomUUID();

    private final String prefix = word + " ";
    private final ChildState state;

    SaveLines(TaskContext task) {
        state = new ChildState(task);
    }

    /** Passes all other output on. The word also counts after output that lacked its newline. */
    Consumer<String> before(Consumer<String> output) {
        return line -> {
            int at = line.indexOf(prefix);
            // A shell's trace, which "set -x" turns on, shows the word before the command has got that far.
            if (at < 0 || line.startsWith("+")) {
                output.accept(line);
                return;
            }
            if (at > 0) {
                output.accept(line.substring(0, at));
            }
            state.save(line.substring(at + prefix.length()));
        };
    }
}
