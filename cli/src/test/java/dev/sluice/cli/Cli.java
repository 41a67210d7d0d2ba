package dev.sluice.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.cli.shell.Output;
import dev.sluice.cli.shell.Terminal;
import dev.sluice.common.KafkaConnection;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Runs the command line in the test's JVM. */
public record Cli(Map<String, String> environment) {

    public record Result(int status, String out, String err) {
        public List<JsonNode> json() {
            return out.lines().map(JsonMapper.shared()::readTree).toList();
        }
    }

    /** A command on a thread of its own. */
    public record Running(
            CompletableFuture<Result> result, ByteArrayOutputStream out, CompletableFuture<Runnable> onStop) {
        /** As SIGTERM would. */
        public Result stop() {
            onStop.thenAccept(Runnable::run).join();
            return result.join();
        }
    }

    public static Cli on(KafkaConnection kafka) {
        return new Cli(Map.of("SLUICE_BOOTSTRAP_SERVERS", kafka.bootstrapServers()));
    }

    public Result run(String... args) {
        return pipe("", args);
    }

    public Result pipe(String stdin, String... args) {
        return start(new ByteArrayInputStream(stdin.getBytes(UTF_8)), args)
                .result()
                .join();
    }

    public Running start(InputStream stdin, String... args) {
        var out = new ByteArrayOutputStream();
        var err = new ByteArrayOutputStream();
        var onStop = new CompletableFuture<Runnable>();
        var terminal =
                new Terminal(stdin, new Output(out), new PrintStream(err, true, UTF_8), environment, onStop::complete);
        CompletableFuture<Result> result = CompletableFuture.supplyAsync(
                () -> new Result(Main.run(terminal, args), out.toString(UTF_8), err.toString(UTF_8)),
                command -> new Thread(command, "cli").start());
        return new Running(result, out, onStop);
    }
}
