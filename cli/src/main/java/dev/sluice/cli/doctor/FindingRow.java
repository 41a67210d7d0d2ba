package dev.sluice.cli.doctor;

import dev.sluice.admin.Finding;
import org.jspecify.annotations.Nullable;

/** A finding as JSON, the same for the command line and the HTTP API. */
public record FindingRow(
        String check,
        String level,
        String message,
        @Nullable String fix) {
    public static FindingRow of(Finding finding) {
        return new FindingRow(finding.check(), finding.level().label(), finding.message(), finding.fix());
    }
}
