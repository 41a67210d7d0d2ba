package dev.sluice.consumer.internal.process;

import dev.sluice.common.internal.text.Text;
import dev.sluice.common.internal.wire.Envelope;

/** What a child said of a failure, in bounded memory: the error, and the text for its dead letter. Not thread-safe. */
final class Stderr {
    private static final String GAP = "\n...\n";
    private static final int HEAD = Envelope.MAX_STACK / 4;
    private static final int TAIL = Envelope.MAX_STACK - HEAD - GAP.length();

    final ErrorLine error = new ErrorLine();

    private final StringBuilder kept = new StringBuilder();

    static Stderr of(String text) {
        Stderr stderr = new Stderr();
        text.lines().forEach(line -> stderr.add(Text.cap(line, ChildLog.MAX_LINE)));
        return stderr;
    }

    void add(String line) {
        error.add(line);
        kept.append(line.stripTrailing()).append('\n');
        if (kept.length() > 4 * Envelope.MAX_STACK) {
            kept.delete(HEAD, kept.length() - Envelope.MAX_STACK);
        }
    }

    /** All of it, or else its start and its end. */
    String text() {
        String text = kept.toString().stripTrailing();
        return text.length() <= Envelope.MAX_STACK
                ? text
                : text.substring(0, HEAD) + GAP + text.substring(text.length() - TAIL);
    }
}
