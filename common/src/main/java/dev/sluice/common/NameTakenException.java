package dev.sluice.common;

/** Another fleet has the topics that this one's queue and group names lead to, so trying again cannot help. */
public final class NameTakenException extends SluiceException {
    private static final long serialVersionUID = 1L;

    public NameTakenException(String message) {
        super(message);
    }
}
