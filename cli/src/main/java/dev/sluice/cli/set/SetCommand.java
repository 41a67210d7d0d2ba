package dev.sluice.cli.set;

import dev.sluice.admin.SluiceAdmin;
import dev.sluice.cli.shell.FleetOptions;
import dev.sluice.cli.shell.Terminal;
import dev.sluice.common.Fleet;
import dev.sluice.common.FleetSettings;
import dev.sluice.common.internal.text.SettingsText;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "set",
        sortOptions = false,
        description = {
            "Change a fleet's concurrency and rate while it runs.",
            "They hold until --reset, for workers that start later too. With no option, show what is set."
        })
public final class SetCommand implements Runnable {
    @Option(names = "--concurrency", paramLabel = "N", description = "The queue's tasks at once, on each worker.")
    private @Nullable Integer concurrency;

    @Option(names = "--rate", paramLabel = "N", description = "Attempts a second for the whole fleet.")
    private @Nullable Double rate;

    @Option(names = "--reset", description = "Go back to the workers' own settings, except for those given here.")
    private boolean reset;

    @Mixin
    private FleetOptions where;

    private final Terminal terminal;

    SetCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public void run() {
        Fleet fleet = where.fleet();
        FleetSettings given = new FleetSettings(concurrency, rate);
        try (SluiceAdmin admin = where.connect()) {
            where.checkMeant(admin);
            terminal.out().line(SettingsText.of(fleet, apply(admin, fleet, given)));
        }
    }

    private FleetSettings apply(SluiceAdmin admin, Fleet fleet, FleetSettings given) {
        if (reset) {
            return admin.reset(fleet, given);
        }
        return given.equals(FleetSettings.NONE) ? admin.settings(fleet) : admin.set(fleet, given);
    }
}
