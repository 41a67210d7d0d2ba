package dev.sluice.common;

import org.jspecify.annotations.Nullable;

/** A failure whose message is one line that names the cause and, where there is one, the way out. */
public class SluiceException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public SluiceException(String message) {
        super(message);
    }

    public SluiceException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
