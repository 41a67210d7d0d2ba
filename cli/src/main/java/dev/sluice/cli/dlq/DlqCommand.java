package dev.sluice.cli.dlq;

import picocli.CommandLine.Command;

@Command(
        name = "dlq",
        description = "Inspect, redrive or discard a queue's dead letters.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {
            SummaryCommand.class,
            ListCommand.class,
            ShowCommand.class,
            ExportCommand.class,
            RedriveCommand.class,
            DiscardCommand.class,
        })
public final class DlqCommand {}
