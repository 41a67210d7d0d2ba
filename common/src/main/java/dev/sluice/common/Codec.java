package dev.sluice.common;

import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** Turns payloads into record values and back. Implementations are called from many threads at once. */
public interface Codec<T> {
    /** May add headers, as schema registries do. */
    byte[] encode(String queue, Headers headers, T payload);

    /**
     * Throws {@link IllegalArgumentException}, or lets Jackson's exception through, for a value that is not a {@code T}.
     * The task is then dead-lettered as invalid at once. Any other exception may pass, so the task is retried first.
     */
    T decode(String queue, Headers headers, byte @Nullable [] value);
}
