package dev.sluice.cli.dlq;

import dev.sluice.admin.Selection;
import dev.sluice.cli.dlq.BulkAction.Verb;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "discard", description = "Give dead letters up for good. Export them first to keep a copy.")
final class DiscardCommand implements Runnable {
    @Mixin
    private BulkAction action;

    @Override
    public void run() {
        action.run(new Verb("discard", "discarded", "discarded"), Selection::discard);
    }
}
