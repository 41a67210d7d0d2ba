package dev.sluice.cli.dlq;

import dev.sluice.admin.Progress;
import dev.sluice.cli.shell.Terminal;
import dev.sluice.common.text.Durations;
import java.time.Duration;
import java.util.Locale;

/** Progress on stderr: one line redrawn on a screen, and a new line now and then anywhere else. */
final class ProgressBar implements AutoCloseable {
    private static final int WIDTH = 30;
    private static final String ERASE_LINE = "\r\033[K";

    private final Terminal terminal;
    private final boolean redraws;
    private final long everyNanos;

    /** The first report, from which the rate is measured. */
    private long firstNanos;

    private long firstHandled = -1;
    private long shownNanos;

    ProgressBar(Terminal terminal) {
        this.terminal = terminal;
        this.redraws = terminal.isInteractive();
        this.everyNanos = Duration.ofMillis(redraws ? 100 : 2000).toNanos();
    }

    void show(Progress progress) {
        long now = System.nanoTime();
        if (firstHandled < 0) {
            firstHandled = progress.handled();
            firstNanos = now;
            shownNanos = now;
        }
        if (now - shownNanos < everyNanos) {
            return;
        }
        shownNanos = now;
        double rate = (progress.handled() - firstHandled) * 1e9 / (now - firstNanos);
        long secondsLeft = (long) Math.ceil((progress.selected() - progress.handled()) / rate);
        int filled = (int) (WIDTH * progress.handled() / progress.selected());
        String line = String.format(
                Locale.ROOT,
                "[%s%s] %,d of %,d  %,.0f/s  %s left",
                "#".repeat(filled),
                "-".repeat(WIDTH - filled),
                progress.handled(),
                progress.selected(),
                rate,
                Durations.format(Duration.ofSeconds(Math.max(1, secondsLeft))));
        terminal.err().print(redraws ? ERASE_LINE + line : line + "\n");
        terminal.err().flush();
    }

    @Override
    public void close() {
        if (redraws) {
            terminal.err().print(ERASE_LINE);
            terminal.err().flush();
        }
    }
}
