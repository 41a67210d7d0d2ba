package dev.sluice.producer;

import dev.sluice.common.SluiceException;

/** {@link Publisher#tryPublish} found no room. Nothing was sent. */
public final class BufferFullException extends SluiceException {
    private static final long serialVersionUID = 1L;

    public BufferFullException(int bufferBytes) {
        super("the publisher's buffer of " + bufferBytes + " bytes is full; try again later");
    }
}
