package dev.sluice.cli.shell;

import dev.sluice.admin.SluiceAdmin;
import dev.sluice.common.Fleet;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The mixin that names one fleet, and the cluster it is in. */
public final class FleetOptions {
    @Parameters(index = "0", paramLabel = "QUEUE", description = "The queue's name.")
    private String queue;

    @Option(names = "--group", paramLabel = "G", description = "This fleet of the queue. Default: sluice.QUEUE.")
    private @Nullable String group;

    @Mixin
    private KafkaOptions kafka;

    public Fleet fleet() {
        return Fleet.of(queue, group);
    }

    public SluiceAdmin connect() {
        return SluiceAdmin.connect(kafka.connection());
    }
}
