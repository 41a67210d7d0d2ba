package dev.sluice.cli.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.common.internal.text.Text;
import java.io.Console;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.Map;

/** Everything a command takes from its process, so that a test can run it in its own JVM. */
public record Terminal(InputStream in, Output out, PrintStream err, Map<String, String> environment, Signals signals) {

    public static Terminal system() {
        return new Terminal(
                new FileInputStream(FileDescriptor.in),
                new Output(new FileOutputStream(FileDescriptor.out)),
                new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8),
                System.getenv(),
                new ProcessSignals());
    }

    /** Whether a person is watching a screen that can be redrawn. */
    @SuppressWarnings("SystemConsoleNull")
    public boolean isInteractive() {
        Console console = System.console();
        if (console == null || environment.getOrDefault("TERM", "dumb").equals("dumb")) {
            return false;
        }
        try {
            return (Boolean) Console.class.getMethod("isTerminal").invoke(console);
        } catch (ReflectiveOperationException e) {
            // Before Java 22 there is no such method, and no console without a terminal.
            return true;
        }
    }

    /** Writes one line for people, not programs, to stderr. */
    public void note(String text) {
        err.println(Text.line(text));
    }
}
