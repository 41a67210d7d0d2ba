package dev.sluice.cli.demo;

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
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.ParentCommand;

@Command(name = "demo", description = "Show the whole story on a broker of its own, in about a minute.")
public final class DemoCommand implements Callable<Integer> {
    @ParentCommand
    private Commands commands;

    /** Accepted as on every command, but the demo never touches another cluster. */
    @Mixin
    KafkaOptions kafka;

    private final Terminal terminal;
    private final Stage stage;
    private volatile boolean stopped;

    DemoCommand(Terminal terminal) {
        this.terminal = terminal;
        this.stage = new Stage(terminal);
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        terminal.signals().onStop(() -> stopped = true);
        Path folder = Files.createTempDirectory("sluice-demo-");
        try {
            tell(folder);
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
        stage.chapter("Start Apache Kafka");
        try (EmbeddedBroker broker = EmbeddedBroker.builder()
                        .dataDirectory(folder.resolve("kafka"))
                        .start();
                Story story =
                        new Story(stage, folder, broker.connection(), line -> show(line, broker), this::checkStop)) {
            stage.say("A real broker is listening at " + broker.bootstrapServers() + ".");
            story.tell();
        }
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
