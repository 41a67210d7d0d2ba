package dev.sluice.cli;

import dev.sluice.cli.shell.Terminal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.AutoComplete;

/** Writes the release archive's completion script for Bash and Zsh. The build runs it. */
public final class Completion {
    private Completion() {}

    public static void main(String[] args) throws IOException {
        Files.writeString(Path.of(args[0]), AutoComplete.bash("sluice", Main.commands(Terminal.system())));
    }
}
