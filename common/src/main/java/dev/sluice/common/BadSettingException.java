package dev.sluice.common;

import org.jspecify.annotations.Nullable;

/** Kafka's client refused one of the connection's settings, so trying again cannot help. */
public final class BadSettingException extends SluiceException {
    private static final long serialVersionUID = 1L;

    public BadSettingException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
