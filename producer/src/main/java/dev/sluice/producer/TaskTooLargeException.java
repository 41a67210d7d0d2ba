package dev.sluice.producer;

/** The task is over the size limit. Nothing was sent. */
public final class TaskTooLargeException extends InvalidTaskException {
    private static final long serialVersionUID = 1L;

    public TaskTooLargeException(String queue, long bytes, int limit, String setting) {
        super(
                "the task takes " + bytes + " bytes with its key and headers, but queue " + queue + " is limited to "
                        + limit + "; publish a reference to the data, or raise " + setting,
                null);
    }
}
