package dev.sluice.cli.publish;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.sluice.cli.publish.TaskSender.Progress;
import dev.sluice.cli.shell.Terminal;
import java.util.concurrent.CompletableFuture;

/** Tells the user when publishing stands still for want of Kafka's answers, and when it moves again. */
final class WaitingNotice {
    private static final int FIRST_SECONDS = 10;
    private static final int REPEAT_SECONDS = 30;

    private final Terminal terminal;
    private final TaskSender sender;
    private Place stuckAt = Place.FIRST;
    private long seconds;

    WaitingNotice(Terminal terminal, TaskSender sender) {
        this.terminal = terminal;
        this.sender = sender;
    }

    /** Looks once a second until the work is done. */
    void await(CompletableFuture<?> work) {
        while (!work.isDone()) {
            var second = new CompletableFuture<Boolean>().completeOnTimeout(true, 1, SECONDS);
            CompletableFuture.anyOf(work, second).join();
            if (second.isDone()) {
                look(sender.progress());
            }
        }
        work.join();
    }

    private void look(Progress progress) {
        boolean moved = !progress.firstNotStored().equals(stuckAt);
        if (moved && seconds >= FIRST_SECONDS) {
            terminal.note("Kafka answers again");
        }
        stuckAt = progress.firstNotStored();
        seconds = moved || !progress.waiting() ? 0 : seconds + 1;
        if (seconds % REPEAT_SECONDS == FIRST_SECONDS) {
            terminal.note("waiting for Kafka, which has not answered for " + seconds + "s; " + stuckAt.allBefore());
        }
    }
}
