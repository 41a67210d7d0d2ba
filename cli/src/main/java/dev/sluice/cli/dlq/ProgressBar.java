package dev.sluice.cli.dlq;

import dev.sluice.admin.Progress;
import dev.sluice.cli.shell.ProgressLine;
import dev.sluice.cli.shell.Terminal;
import dev.sluice.common.internal.text.Durations;
import java.time.Duration;
import java.util.Locale;

/** How far a redrive or discard has got, and when it will end. */
final class ProgressBar implements AutoCloseable {
    private static final int WIDTH = 30;

    private final ProgressLine line;
    /** The first report, from which the rate is measured. */
    private long firstNanos;

    private long firstHandled = -1;

    ProgressBar(Terminal terminal) {
        line = new ProgressLine(terminal);
    }

    void show(Progress progress) {
        if (firstHandled < 0) {
            firstHandled = progress.handled();
            firstNanos = System.nanoTime();
            return;
        }
        double rate = (progress.handled() - firstHandled) * 1e9 / (System.nanoTime() - firstNanos);
        long secondsLeft = (long) Math.ceil((progress.selected() - progress.handled()) / rate);
        line.show(String.format(
                Locale.ROOT,
                "%s %,d of %,d  %,.0f/s  %s left",
                ProgressLine.bar(progress.handled(), progress.selected(), WIDTH),
                progress.handled(),
                progress.selected(),
                rate,
                Durations.format(Duration.ofSeconds(Math.max(1, secondsLeft)))));
    }

    @Override
    public void close() {
        line.erase();
    }
}
