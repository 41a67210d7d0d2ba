package dev.sluice.consumer.internal.attempt;

import java.io.PrintWriter;

/** Stands for what went wrong in another process, and prints as that did. */
@SuppressWarnings("OverrideThrowableToString") // The error already names the original's class.
public class PrintedStack extends RuntimeException {
    private static final long serialVersionUID = 1L;

    final String error;
    final String stack;

    public PrintedStack(String error, String stack) {
        super(error, null, false, false);
        this.error = error;
        this.stack = stack;
    }

    @Override
    public String toString() {
        return error;
    }

    @Override
    public void printStackTrace(PrintWriter out) {
        out.print(stack);
    }
}
