package dev.sluice.cli.demo;

import dev.sluice.cli.shell.ProgressLine;
import dev.sluice.cli.shell.Terminal;

/** Shows the story on stdout and progress on stderr. */
final class Stage {
    private final Terminal terminal;
    private final boolean live;
    private final ProgressLine progress;
    private int chapters;

    Stage(Terminal terminal) {
        this.terminal = terminal;
        this.live = terminal.isInteractive();
        this.progress = new ProgressLine(terminal);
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
        progress.show("   " + (live ? "\033[36m" + text + "\033[0m" : text));
    }

    void eraseProgress() {
        progress.erase();
    }

    private void print(String text) {
        eraseProgress();
        terminal.out().raw(text);
        terminal.out().flush();
    }
}
