package dev.sluice.cli.serve;

import dev.sluice.cli.shell.Input;
import dev.sluice.cli.shell.KafkaOptions;
import dev.sluice.cli.shell.Terminal;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Every command loads this class, so it names nothing of Javalin's or Jetty's. */
@Command(name = "serve", description = "Serve the dashboard and the HTTP API.")
public final class ServeCommand implements Callable<Integer> {
    @Option(names = "--port", paramLabel = "P", description = "0 picks a free one. Default: 8080.")
    private int port = Access.DEFAULT_PORT;

    @Option(
            names = "--host",
            paramLabel = "H",
            description = "Any but a loopback address needs a token. Default: 127.0.0.1.")
    private String host = Access.LOOPBACK;

    @Option(
            names = "--token-file",
            paramLabel = "FILE",
            description = "Holds the token. Default: SLUICE_TOKEN, or none.")
    private @Nullable Path tokenFile;

    @Option(
            names = "--read-token-file",
            paramLabel = "FILE",
            description = "Holds a token that can only read. Default: SLUICE_READ_TOKEN, or none.")
    private @Nullable Path readTokenFile;

    @Mixin
    private KafkaOptions kafka;

    private final Terminal terminal;

    ServeCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        Access access =
                Access.of(host, port, token(tokenFile, "SLUICE_TOKEN"), token(readTokenFile, "SLUICE_READ_TOKEN"));
        CountDownLatch stop = new CountDownLatch(1);
        terminal.signals().onStop(stop::countDown);
        try (WebServer server = WebServer.start(kafka.connection(), access)) {
            terminal.out().line(server.url());
            terminal.out().flush();
            terminal.note("serving the dashboard, and the API that " + server.url() + "/openapi.json describes");
            stop.await();
        }
        return ExitCode.OK;
    }

    /** Never an option's value, which other users of the machine can read. */
    private @Nullable String token(@Nullable Path file, String variable) throws IOException {
        return file == null ? terminal.environment().get(variable) : Input.head(file, 2 * Access.MAX_TOKEN);
    }
}
