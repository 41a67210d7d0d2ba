package dev.sluice.cli.doctor;

import dev.sluice.admin.Finding;
import dev.sluice.admin.Finding.Level;
import dev.sluice.admin.SluiceAdmin;
import dev.sluice.cli.shell.FleetOptions;
import dev.sluice.cli.shell.Terminal;
import dev.sluice.common.BadSettingException;
import dev.sluice.common.Fleet;
import dev.sluice.common.SluiceException;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "doctor",
        description = {
            "Check a queue's setup, and say how to fix what is wrong.",
            "It changes nothing, and exits with 1 if a check fails."
        })
public final class DoctorCommand implements Callable<Integer> {
    private static final String COLUMNS = "%-4s  %-11s  %s";

    @Mixin
    private FleetOptions target;

    @Option(names = "--json", description = "One JSON object a line for each finding.")
    private boolean json;

    private final Terminal terminal;

    DoctorCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        List<Finding> findings = examine(target.fleet());
        findings.forEach(this::print);
        terminal.out().flush();
        long failures = findings.stream().filter(f -> f.level() == Level.FAIL).count();
        long warnings = findings.stream().filter(f -> f.level() == Level.WARN).count();
        terminal.note(failures + " failed, " + warnings + (warnings == 1 ? " warning" : " warnings"));
        return failures == 0 ? ExitCode.OK : ExitCode.SOFTWARE;
    }

    private List<Finding> examine(Fleet fleet) {
        SluiceAdmin connected;
        try {
            connected = target.connect();
        } catch (BadSettingException e) {
            throw e;
        } catch (SluiceException e) {
            return List.of(new Finding(
                    "connection",
                    Level.FAIL,
                    String.valueOf(e.getMessage()),
                    "check the address, the brokers' advertised.listeners, and the TLS and SASL settings in --config"));
        }
        try (SluiceAdmin admin = connected) {
            return admin.diagnose(fleet);
        }
    }

    private void print(Finding finding) {
        if (json) {
            terminal.out().json(FindingRow.of(finding));
            return;
        }
        String level = finding.level() == Level.OK ? "ok" : finding.level().name();
        terminal.out().line(String.format(Locale.ROOT, COLUMNS, level, finding.check(), finding.message()));
        if (finding.fix() != null) {
            terminal.out().line(String.format(Locale.ROOT, COLUMNS, "", "", "fix: " + finding.fix()));
        }
    }
}
