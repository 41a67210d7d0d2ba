package dev.sluice.cli.dlq;

import dev.sluice.admin.Selection;
import dev.sluice.cli.dlq.BulkAction.Verb;
import dev.sluice.cli.shell.Input;
import dev.sluice.cli.shell.Terminal;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "redrive", description = "Give dead letters back to the fleet, with a fresh set of attempts.")
final class RedriveCommand implements Runnable {
    private static final Verb REDRIVE = new Verb("redrive", "redrove", "redriven");
    private static final int MAX_PAYLOAD_BYTES = 64 << 20;

    @Mixin
    private BulkAction action;

    @Option(names = "--payload", paramLabel = "FILE|-", description = "A corrected payload, for exactly one task.")
    private @Nullable Path payload;

    private final Terminal terminal;

    RedriveCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public void run() {
        if (payload == null) {
            action.run(REDRIVE, Selection::redrive);
        } else {
            byte[] corrected = read(payload);
            action.run(REDRIVE, (selection, pace) -> selection.redriveWith(corrected));
        }
    }

    private byte[] read(Path file) {
        // Buffered, because a bare FileInputStream's readNBytes seeks, which a pipe cannot.
        try (InputStream in = new BufferedInputStream(file.toString().equals("-") ? terminal.in() : Input.open(file))) {
            byte[] bytes = in.readNBytes(MAX_PAYLOAD_BYTES + 1);
            if (bytes.length == 0 || bytes.length > MAX_PAYLOAD_BYTES) {
                throw new IllegalArgumentException("--payload " + file + " is "
                        + (bytes.length == 0 ? "empty" : "larger than 64 MiB") + "; nothing was redriven");
            }
            return bytes;
        } catch (IOException e) {
            throw new IllegalArgumentException("cannot read --payload " + file + ": " + e.getMessage(), e);
        }
    }
}
