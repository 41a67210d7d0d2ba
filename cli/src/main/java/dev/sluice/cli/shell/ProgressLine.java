package dev.sluice.cli.shell;

import java.time.Duration;

/** Progress on stderr: one line redrawn on a screen, and a new line now and then anywhere else. */
public final class ProgressLine {
    private static final String ERASE = "\r\033[K";

    private final Terminal terminal;
    private final boolean redraws;
    private final long everyNanos;
    private long shownNanos = System.nanoTime();

    public ProgressLine(Terminal terminal) {
        this.terminal = terminal;
        this.redraws = terminal.isInteractive();
        this.everyNanos = Duration.ofMillis(redraws ? 100 : 2000).toNanos();
    }

    public static String bar(long done, long total, int width) {
        int filled = (int) Math.min(width, width * done / total);
        return "[" + "#".repeat(filled) + ".".repeat(width - filled) + "]";
    }

    /** Does nothing if the last text is still fresh. */
    public void show(String text) {
        if (System.nanoTime() - shownNanos >= everyNanos) {
            shownNanos = System.nanoTime();
            print(redraws ? ERASE + text : text + "\n");
        }
    }

    /** Makes room for other output. */
    public void erase() {
        if (redraws) {
            print(ERASE);
        }
    }

    private void print(String text) {
        terminal.err().print(text);
        terminal.err().flush();
    }
}
