package dev.sluice.cli.resize;

import dev.sluice.admin.SluiceAdmin;
import dev.sluice.cli.shell.KafkaOptions;
import dev.sluice.cli.shell.Terminal;
import dev.sluice.common.Fleet;
import dev.sluice.common.internal.check.Checks;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "resize", description = "Add partitions to a queue while it runs, and keep key order.")
public final class ResizeCommand implements Runnable {
    @Parameters(paramLabel = "QUEUE", description = "The queue, with all its fleets.")
    private String queue;

    @Option(
            names = "--partitions",
            paramLabel = "N",
            required = true,
            description = "A whole multiple of what it has. It cannot be undone.")
    private int partitions;

    @Mixin
    private KafkaOptions kafka;

    private final Terminal terminal;

    ResizeCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public void run() {
        Fleet.checkQueueName(queue);
        Checks.atLeastOne("--partitions", partitions);
        try (SluiceAdmin admin = SluiceAdmin.connect(kafka.connection())) {
            int before = admin.resize(queue, partitions);
            terminal.note(
                    before == partitions
                            ? "queue " + queue + " already has " + partitions
                                    + (partitions == 1 ? " partition" : " partitions")
                            : "queue " + queue + " grew from " + before + " to " + partitions
                                    + " partitions; a key that moved waits for its earlier tasks");
        }
    }
}
