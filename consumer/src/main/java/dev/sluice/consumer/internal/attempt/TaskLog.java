package dev.sluice.consumer.internal.attempt;

import dev.sluice.common.internal.text.Durations;
import dev.sluice.common.internal.text.Text;
import dev.sluice.common.internal.text.Throwables;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The log of failed attempts, thinned so that an outage cannot flood it. Thread-safe. */
public final class TaskLog implements DecisionListener {
    private static final int LINES_PER_SECOND = 50;
    private static final Logger LOG = LoggerFactory.getLogger("dev.sluice.consumer.tasks");

    private long second;
    private int written;
    private long leftOut;

    @Override
    public void decided(Attempt attempt, Decision decision) {
        Failure failure = decision.failure();
        if (failure != null) {
            warn(() -> failure.describe(attempt.toString(), Duration.ofNanos(attempt.endedAt - attempt.startedAt))
                    + (decision instanceof Decision.Again again
                            ? "; retrying in " + Durations.format(again.after())
                            : "; dead-lettering it as " + failure.reason().label()));
        } else if (decision instanceof Decision.Suspect) {
            warn(() -> "task " + attempt
                    + " ran out of memory; it runs again at no cost, as another task may be the cause");
        }
    }

    @Override
    public boolean hearsSuccesses() {
        return false;
    }

    /** Runs code of the application's that has no say in a task, and logs whatever it throws. */
    void guard(String who, Runnable code) {
        try {
            code.run();
        } catch (Throwable e) {
            warn(() -> who + " failed: " + Text.line(Throwables.text(e), 256));
        }
    }

    private void warn(Supplier<String> line) {
        long before = LOG.isWarnEnabled() ? admit() : -1;
        if (before >= 0) {
            LOG.warn("{}{}", line.get(), before == 0 ? "" : " (" + before + " more were not logged)");
        }
    }

    /** Returns -1 to leave the line out, or else how many were left out before it. */
    private synchronized long admit() {
        long now = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime());
        if (now != second) {
            second = now;
            written = 0;
        }
        if (++written > LINES_PER_SECOND) {
            leftOut++;
            return -1;
        }
        long before = leftOut;
        leftOut = 0;
        return before;
    }
}
