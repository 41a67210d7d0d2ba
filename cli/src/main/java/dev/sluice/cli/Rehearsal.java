package dev.sluice.cli;

import dev.sluice.cli.shell.Terminal;
import dev.sluice.testkit.EmbeddedBroker;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Runs the usual commands once on a throwaway broker, so that the launcher learns which classes to archive. */
final class Rehearsal {
    private Rehearsal() {}

    public static void main(String[] args) {
        // The launcher does without the archive rather than wait for long.
        CompletableFuture.delayedExecutor(90, TimeUnit.SECONDS).execute(() -> System.exit(1));
        Terminal system = Terminal.system();
        Logging.configure(system);
        try (EmbeddedBroker broker = EmbeddedBroker.builder().start()) {
            Terminal terminal = new Terminal(
                    new ByteArrayInputStream(new byte[] {'{', '}'}),
                    system.out(),
                    system.err(),
                    Map.of("SLUICE_BOOTSTRAP_SERVERS", broker.bootstrapServers()),
                    action -> {});
            for (String line : List.of(
                    "create q --partitions 1",
                    "publish q",
                    "work q --exec false --max-attempts 1 --until-empty",
                    "status q --json",
                    "dlq list q")) {
                Main.run(terminal, line.split(" "));
            }
        }
        System.exit(0);
    }
}
