package dev.sluice.cli.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.common.text.Text;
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

    /** Writes one line for people, not programs, to stderr. */
    public void note(String text) {
        err.println(Text.line(text));
    }
}
