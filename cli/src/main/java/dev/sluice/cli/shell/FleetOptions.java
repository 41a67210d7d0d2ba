package dev.sluice.cli.shell;

import dev.sluice.admin.SluiceAdmin;
import dev.sluice.common.Fleet;
import java.util.List;
import java.util.stream.Collectors;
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

    /** See {@link #checkMeant(SluiceAdmin, String, String, String)}. */
    public void checkMeant(SluiceAdmin admin) {
        checkMeant(admin, queue, group, "--group ");
    }

    /** Refuses to assume the default fleet of a queue that has only others, where a command would seem to work. */
    public static void checkMeant(SluiceAdmin admin, String queue, @Nullable String group, String option) {
        if (group != null) {
            return;
        }
        List<Fleet> fleets = admin.fleets().stream()
                .filter(fleet -> fleet.queue().equals(queue))
                .toList();
        if (!fleets.isEmpty() && fleets.stream().noneMatch(Fleet::isDefault)) {
            throw new IllegalArgumentException("queue " + queue + " has no default fleet; pass "
                    + fleets.stream().map(fleet -> option + fleet.group()).collect(Collectors.joining(" or ")));
        }
    }

    public SluiceAdmin connect() {
        return SluiceAdmin.connect(kafka.connection());
    }
}
