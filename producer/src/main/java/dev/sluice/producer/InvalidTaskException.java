package dev.sluice.producer;

import dev.sluice.common.SluiceException;
import org.jspecify.annotations.Nullable;

/** The task fails its type's validator, cannot be encoded, is too large or could never run. Nothing was sent. */
public sealed class InvalidTaskException extends SluiceException permits TaskTooLargeException {
    private static final long serialVersionUID = 1L;

    public InvalidTaskException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
