package dev.sluice.acceptance.processes;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A child process that cannot outlive this JVM, even if it is frozen and this JVM is killed. Thread-safe. */
public final class Child implements AutoCloseable {
    /** Sends each signal that it reads. Its input ends when this JVM does, however that happens. */
    private static final String GUARD =
            "trap '' HUP INT TERM PIPE; while read -r signal; do kill -s $signal $0; echo; done; kill -s KILL $0";

    /** The exit status of a JVM that SIGTERM has shut down. */
    public static final int ENDED_BY_SIGTERM = 143;

    private static final int PATIENCE_SECONDS = 120;

    private final Process process;
    private final Process guard;
    private final Path output;

    private Child(ProcessBuilder command, Path output) throws IOException {
        this.output = output;
        process = command.redirectInput(new File("/dev/null"))
                .redirectErrorStream(true)
                .redirectOutput(Redirect.appendTo(output.toFile()))
                .start();
        try {
            guard = new ProcessBuilder("sh", "-c", GUARD, Long.toString(process.pid()))
                    .redirectError(Redirect.DISCARD)
                    .start();
        } catch (IOException e) {
            process.destroyForcibly();
            throw e;
        }
        // The process's id may be given to another from now on.
        var unused = process.onExit().thenRun(guard::destroyForcibly);
    }

    /** Starts the command, and appends all that it prints to {@code output}. */
    public static Child start(ProcessBuilder command, Path output) {
        try {
            return new Child(command, output);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A JVM on this one's class path, set to start quickly. */
    public static ProcessBuilder java(List<String> options, Class<?> main, String... args) {
        return java(System.getProperty("java.class.path"), options, main.getName(), args);
    }

    public static ProcessBuilder java(String classPath, List<String> options, String main, String... args) {
        List<String> command = new ArrayList<>(List.of(
                tool("java"),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "--enable-native-access=ALL-UNNAMED",
                "-Dorg.slf4j.simpleLogger.showDateTime=true",
                "-Dorg.slf4j.simpleLogger.dateTimeFormat=HH:mm:ss.SSS"));
        command.addAll(options);
        command.add(main);
        command.addAll(List.of(args));
        var builder = new ProcessBuilder(command);
        builder.environment().put("CLASSPATH", classPath);
        return builder;
    }

    /** A program of the JDK that runs the tests. */
    public static String tool(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    List<ProcessHandle> children() {
        return process.children().toList();
    }

    public void freeze() {
        signal("STOP");
    }

    public void thaw() {
        signal("CONT");
    }

    /** Sends SIGTERM, and returns the exit status. */
    public int terminate() {
        askToStop();
        return awaitExit();
    }

    /** Sends SIGTERM. */
    public void askToStop() {
        process.destroy();
    }

    /** Sends SIGKILL, and returns once the process is gone. */
    public void kill() {
        process.destroyForcibly().onExit().join();
        guard.destroyForcibly().onExit().join();
    }

    public int awaitExit() {
        try {
            if (!process.waitFor(PATIENCE_SECONDS, TimeUnit.SECONDS)) {
                kill();
                throw new AssertionError("a process did not end in " + PATIENCE_SECONDS + " s; see " + output);
            }
            return process.exitValue();
        } catch (InterruptedException e) {
            kill();
            throw new AssertionError(e);
        }
    }

    public String output() {
        try {
            return new String(Files.readAllBytes(output), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        kill();
    }

    private synchronized void signal(String name) {
        try {
            guard.getOutputStream().write((name + "\n").getBytes(UTF_8));
            guard.getOutputStream().flush();
            if (guard.getInputStream().read() < 0) {
                throw new IOException("it has ended");
            }
        } catch (IOException e) {
            throw new UncheckedIOException("cannot send SIG" + name + " to the process that writes " + output, e);
        }
    }
}
