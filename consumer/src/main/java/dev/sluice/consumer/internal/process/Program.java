package dev.sluice.consumer.internal.process;

import java.util.List;

/**
 * What a pool runs.
 *
 * @param name how messages refer to it
 * @param arguments the shell's
 * @param greets whether it prints a line once it can take tasks
 */
record Program(String name, List<String> arguments, boolean greets) {
    static Program of(String command) {
        return new Program(command, List.of("-c", command), false);
    }
}
