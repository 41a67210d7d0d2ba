package dev.sluice.cli.demo;

import dev.sluice.cli.shell.Terminal;

/** Shows the story on stdout and progress on stderr: redrawn in place on a terminal, a line a second in a log. */
final class Stage {
    private static final long LOG_INTERVAL_NANOS = 1_000_000_000L;
    private static final String ERASE_LINE = "\r\033[K";

    private final Terminal terminal;
    private final boolean live;
    private long loggedAt = System.nanoTime();
    private int chapters;

    Stage(Terminal terminal) {
        this.terminal = terminal;
        this.live = terminal.isInteractive();
    }

    void chapter(String title) {
        String heading = ++chapters + ". " + title;
        print((chapters == 1 ? "" : "\n") + (live ? "\033[1m" + heading + "\033[0m" : heading));
    }

    void say(String text) {
        print("   " + text);
    }

    void command(String line) {
        print("\n$ " + line);
    }

    void progress(String text) {
        if (live) {
            terminal.err().print(ERASE_LINE + "   \033[36m" + text + "\033[0m");
            terminal.err().flush();
        } else if (System.nanoTime() - loggedAt >= LOG_INTERVAL_NANOS) {
            loggedAt = System.nanoTime();
            terminal.note("   " + text);
        }
    }

    void eraseProgress() {
        if (live) {
            terminal.err().print(ERASE_LINE);
            terminal.err().flush();
        }
    }

    private void print(String text) {
        eraseProgress();
        terminal.out().raw(text);
        terminal.out().flush();
    }
}
