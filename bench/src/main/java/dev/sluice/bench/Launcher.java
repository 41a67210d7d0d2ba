package dev.sluice.bench;

import dev.sluice.common.internal.text.Text;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;

/** What the commands of {@code bench/run} share. Exit status: 0 done, 1 a run failed, 2 wrong usage. */
final class Launcher {
    private Launcher() {}

    /** @param command throws {@link IllegalArgumentException} for wrong usage, and returns whether all went well */
    static void launch(Callable<Boolean> command, String[] args) throws Exception {
        Runtime.getRuntime()
                .addShutdownHook(
                        new Thread(() -> ProcessHandle.current().children().forEach(ProcessHandle::destroy)));
        CommandLine line = new CommandLine(command);
        line.getCommandSpec()
                .addOption(OptionSpec.builder("-h", "--help")
                        .usageHelp(true)
                        .description("Show this help.")
                        .build());
        try {
            if (line.parseArgs(args).isUsageHelpRequested()) {
                line.usage(System.out);
            } else {
                System.exit(command.call() ? 0 : 1);
            }
        } catch (CommandLine.ParameterException | IllegalArgumentException e) {
            System.err.println("bench: " + e.getMessage());
            System.exit(2);
        }
    }

    /** Those of {@code known} that print as these names. */
    static <T> List<T> named(String what, List<String> names, Collection<T> known) {
        return names.stream()
                .distinct()
                .map(name -> known.stream()
                        .filter(one -> String.valueOf(one).equals(name))
                        .findFirst()
                        .orElseThrow(() -> new IllegalArgumentException(
                                "there is no " + what + " " + Text.quote(name) + "; choose from " + known)))
                .toList();
    }
}
