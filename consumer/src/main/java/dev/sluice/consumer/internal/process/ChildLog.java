package dev.sluice.consumer.internal.process;

import dev.sluice.common.internal.text.Text;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs what one child prints, up to a budget for each task, and keeps what its stderr says. Thread-safe. */
final class ChildLog {
    static final int MAX_LINE = 4096;

    private static final int BUDGET = 64 << 10;
    /** What a logger adds to each line, so that short lines do not multiply the budget. */
    private static final int LINE_COST = 64;

    private static final Logger LOG = LoggerFactory.getLogger(ChildLog.class);

    private Stderr stderr = new Stderr();
    private String label;
    private int budget = BUDGET;

    ChildLog(String label) {
        this.label = label;
    }

    /** Only keeps what stderr says. */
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

    synchronized void forgetStderr() {
        stderr = new Stderr();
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
        stderr.add(Text.cap(line, MAX_LINE));
    }

    synchronized Exit exit(int status) {
        return new Exit(status, stderr.error.text(), stderr.text());
    }
}
