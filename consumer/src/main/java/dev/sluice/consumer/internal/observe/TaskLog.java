package dev.sluice.consumer.internal.observe;

import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The log of failed attempts, thinned so that an outage cannot flood it. Thread-safe. */
public final class TaskLog {
    private static final int LINES_PER_SECOND = 50;
    private static final Logger LOG = LoggerFactory.getLogger("dev.sluice.consumer.tasks");

    private long second;
    private int written;
    private long leftOut;

    public void warn(Supplier<String> line) {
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
