package dev.sluice.cli.shell;

/** Lets a command run others in its own JVM. The root command is one, for {@code @ParentCommand}. */
public interface Commands {
    /** Returns the exit status. */
    int execute(Terminal terminal, String... args);
}
