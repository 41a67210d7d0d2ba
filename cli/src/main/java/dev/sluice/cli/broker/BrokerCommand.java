package dev.sluice.cli.broker;

import dev.sluice.cli.shell.KafkaOptions;
import dev.sluice.cli.shell.Terminal;
import dev.sluice.testkit.EmbeddedBroker;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "broker", description = "Run a single-node Kafka on loopback until stopped.")
public final class BrokerCommand implements Runnable {
    @Option(names = "--port", paramLabel = "P", description = "Default: 9092. With 0, any free port.")
    private int port = 9092;

    @Option(names = "--data", paramLabel = "DIR", description = "Where it keeps its data. Default: .sluice-data.")
    private Path data = Path.of(".sluice-data");

    /** Accepted as on every command, though this one connects to nothing. */
    @Mixin
    KafkaOptions kafka;

    private final Terminal terminal;

    BrokerCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public void run() {
        CompletableFuture<Void> stop = new CompletableFuture<>();
        terminal.signals().onStop(() -> stop.complete(null));
        try (EmbeddedBroker broker =
                EmbeddedBroker.builder().port(port).dataDirectory(data).start()) {
            terminal.note("Kafka is ready at " + broker.bootstrapServers() + ", with its data in "
                    + data.toAbsolutePath() + "; Ctrl-C stops it");
            terminal.out().line(broker.bootstrapServers());
            terminal.out().flush();
            stop.join();
        }
    }
}
