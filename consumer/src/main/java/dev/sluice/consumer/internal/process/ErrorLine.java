package dev.sluice.consumer.internal.process;

import dev.sluice.common.internal.text.ErrorText;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the line that names the error in what a program printed. Python ends a trace with it, most other languages begin
 * one with it, and a program with no trace says it last. Not thread-safe.
 */
final class ErrorLine {
    private static final Pattern COLOUR = Pattern.compile("\u001b\\[[0-9;]*+[A-Za-z]");
    /** The line after these, and after any indented ones, is the error: Python and Rust. */
    private static final Pattern ANNOUNCES =
            Pattern.compile("Traceback \\(most recent call last\\):|thread '.*' (\\(\\d+\\) )?panicked at \\S+:$");
    /** An error that ends the program: Go, Ruby, PHP, the JVM, and a Python exception group. */
    private static final Pattern FATAL = Pattern.compile("panic: |fatal error: |\\S+:\\d+:in .*\\([A-Z][\\w:]*\\)$"
            + "|(PHP )?Fatal error: |Exception in thread |# +SIG[A-Z]+ | {2}\\| \\w*ExceptionGroup: ");
    /** An error that the program may have got over, unless a trace follows. */
    private static final Pattern NAMED = Pattern.compile(
            "(Uncaught |Unhandled exception\\. )?[\\w.$]*(Error|Exception)( \\[\\w+])?(:|$)|(?i:error|fatal)\\b");

    private static final Pattern FRAME = Pattern.compile("\\s+(at|from) ");
    /** A cause in Java or Node, or a member of a Python exception group. */
    private static final Pattern CAUSE =
            Pattern.compile("Caused by: |\\s+\\[cause]: | {4,}\\| (?=[\\w.]*(Error|Exception)(:|$))");

    private static final String PYTHON_CAUSE = "The above exception was the direct cause";
    /** What runtimes add after any error, and lines with no word. */
    private static final Pattern SAYS_NOTHING =
            Pattern.compile("Node\\.js v\\d|\\(Use `node |note: run with `RUST|exit status \\d+$|[^\\p{L}\\p{N}]*+$");
    /** How many lines of explanation, such as a hint on usage, may follow an error that has no trace. */
    private static final int EXPLANATION = 2;

    private String traced = "";
    private String root = "";
    private String named = "";
    private String last = "";
    private int sinceNamed;
    private boolean announced;
    private boolean chained;

    void add(String printed) {
        // A progress bar starts its line again with a carriage return.
        String line = printed.stripTrailing();
        line = COLOUR.matcher(line.substring(line.lastIndexOf('\r') + 1)).replaceAll("");
        if (starts(SAYS_NOTHING, line)) {
            return;
        }
        boolean indented = Character.isWhitespace(line.charAt(0));
        Matcher cause = CAUSE.matcher(line);
        if (starts(ANNOUNCES, line)) {
            announced = true;
        } else if (line.startsWith(PYTHON_CAUSE)) {
            chained = true;
        } else if (cause.lookingAt()) {
            root = line.substring(cause.end());
        } else if ((announced && !indented) || starts(FATAL, line)) {
            trace(line);
        } else if (starts(FRAME, line) && !named.isEmpty()) {
            trace(named);
        } else if (starts(NAMED, line)) {
            named = line;
            sinceNamed = 0;
        } else if (!indented) {
            sinceNamed++;
        }
        if (!indented || last.isEmpty() || Character.isWhitespace(last.charAt(0))) {
            last = line;
        }
    }

    boolean isFromTrace() {
        return !traced.isEmpty();
    }

    /** Empty if nothing was printed. */
    String text() {
        if (isFromTrace()) {
            return root.isEmpty() ? traced : ErrorText.of(traced, root);
        }
        if (named.isEmpty() || sinceNamed == 0 || sinceNamed > EXPLANATION) {
            return last.strip();
        }
        return named + "\n" + last;
    }

    private void trace(String error) {
        if (!chained) {
            root = "";
        } else if (root.isEmpty()) {
            root = traced;
        }
        traced = error.replaceFirst("^[\\s|]+", "");
        named = "";
        announced = false;
        chained = false;
    }

    private static boolean starts(Pattern pattern, String line) {
        return pattern.matcher(line).lookingAt();
    }
}
