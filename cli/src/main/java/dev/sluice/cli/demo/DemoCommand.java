package dev.sluice.cli.demo;

import dev.sluice.cli.serve.Access;
import dev.sluice.cli.serve.WebServer;
import dev.sluice.cli.shell.Commands;
import dev.sluice.cli.shell.KafkaOptions;
import dev.sluice.cli.shell.Terminal;
import dev.sluice.common.SluiceException;
import dev.sluice.testkit.EmbeddedBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(name = "demo", description = "Show the whole story on a broker of its own, in about a minute.")
public final class DemoCommand implements Callable<Integer> {
    @ParentCommand
    private Commands commands;

    /** Accepted as on every command, but the demo never touches another cluster. */
    @Mixin
    KafkaOptions kafka;

    @Option(names = "--serve", description = "Keep three queues busy and serve their dashboard, until Ctrl-C.")
    private boolean serve;

    @Option(names = "--port", paramLabel = "P", description = "The dashboard's. Default: a free one.")
    private @Nullable Integer port;

    private final Terminal terminal;
    private final Stage stage;
    private volatile boolean stopped;

    DemoCommand(Terminal terminal) {
        this.terminal = terminal;
        this.stage = new Stage(terminal);
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (port != null && !serve) {
            throw new IllegalArgumentException("--port is the dashboard's, so it needs --serve");
        }
        terminal.signals().onStop(() -> stopped = true);
        Path folder = Files.createTempDirectory("sluice-demo-");
        try {
            if (serve) {
                serve(folder, Access.loopback(port == null ? 0 : port));
            } else {
                tell(folder);
            }
        } catch (SluiceException e) {
            // Ctrl-C reaches the workers too, and their end may be noticed first.
            checkStop();
            throw e;
        } finally {
            stage.eraseProgress();
            PathUtils.deleteDirectory(folder);
        }
        stage.say("The broker and the files are gone. To try your own tasks, see \"sluice --help\".");
        return ExitCode.OK;
    }

    private void tell(Path folder) throws IOException, InterruptedException {
        try (EmbeddedBroker broker = startKafka(folder);
                Story story =
                        new Story(stage, folder, broker.connection(), line -> show(line, broker), this::checkStop)) {
            story.tell();
        }
    }

    private void serve(Path folder, Access access) throws InterruptedException {
        // The shop's failures would scroll the dashboard's address away.
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.log.dev.sluice.consumer", "error");
        try (EmbeddedBroker broker = startKafka(folder);
                WebServer server = WebServer.start(broker.connection(), access);
                Shop shop = new Shop(broker.connection())) {
            shop.open();
            stage.chapter("Open " + server.url());
            stage.say("A shop is sending mail, resizing photos and calling webhooks, in waves. Some tasks fail.");
            stage.say("Pause a queue, or redrive its dead letters. Ctrl-C ends it.");
            while (!stopped) {
                shop.trade();
            }
        }
    }

    private EmbeddedBroker startKafka(Path folder) {
        stage.chapter("Start Apache Kafka");
        EmbeddedBroker broker =
                EmbeddedBroker.builder().dataDirectory(folder.resolve("kafka")).start();
        stage.say("A real broker is listening at " + broker.bootstrapServers() + ".");
        return broker;
    }

    private void show(String line, EmbeddedBroker broker) {
        stage.command("sluice " + line);
        Terminal nested =
                new Terminal(terminal.in(), terminal.out(), terminal.err(), terminal.environment(), action -> {});
        if (commands.execute(nested, (line + " -b " + broker.bootstrapServers()).split(" ")) != ExitCode.OK) {
            throw new SluiceException("the demo's \"sluice " + line + "\" failed");
        }
    }

    private void checkStop() {
        if (stopped) {
            throw new SluiceException("the demo was stopped; its workers, broker and files are gone");
        }
    }
}
