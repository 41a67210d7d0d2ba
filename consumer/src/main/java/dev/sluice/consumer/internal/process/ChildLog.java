package dev.sluice.consumer.internal.process;

import dev.sluice.common.internal.text.Text;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs what one child prints, up to a budget for each task, and keeps the end of its stderr. Thread-safe. */
final class ChildLog {
    static final int MAX_LINE = 4096;

    private static final int BUDGET = 64 << 10;
    /** What a logger adds to each line, so that short lines do not multiply the budget. */
    private static final int LINE_COST = 64;

    private static final int TAIL = 800;
    private static final Logger LOG = LoggerFactory.getLogger(ChildLog.class);

    private final StringBuilder tail = new StringBuilder();
    private String label;
    private int budget = BUDGET;

    ChildLog(String label) {
        this.label = label;
    }

    /** Only keeps the end of stderr. */
    static ChildLog silent() {
        ChildLog log = new ChildLog("");
        log.budget = 0;
        return log;
    }

    static String labelOf(String taskId) {
        return "task " + Text.line(taskId, 256);
    }

    synchronized void beginTask(String taskId) {
        label = labelOf(taskId);
        budget = BUDGET;
    }

    synchronized void forgetTail() {
        tail.setLength(0);
    }

    synchronized void stdout(String line) {
        if (budget > 0 && !line.isBlank()) {
            String shown = Text.cap(line.stripTrailing(), MAX_LINE);
            LOG.info("{}: {}", label, Text.line(shown));
            budget -= shown.length() + LINE_COST;
            if (budget <= 0) {
                LOG.warn("{}: its output is over {} KiB; the rest is not logged", label, BUDGET >> 10);
            }
        }
    }

    synchronized void stderr(String line) {
        stdout(line);
        tail.append(line.stripTrailing()).append('\n');
        if (tail.length() > 4 * TAIL) {
            tail.delete(0, tail.length() - 2 * TAIL);
        }
    }

    /** The last of stderr, or an empty string. */
    synchronized String tail() {
        String text = tail.toString().strip();
        return text.length() <= TAIL ? text : "..." + text.substring(text.length() - TAIL);
    }
}
