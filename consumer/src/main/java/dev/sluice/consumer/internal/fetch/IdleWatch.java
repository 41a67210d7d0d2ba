package dev.sluice.consumer.internal.fetch;

/**
 * Lets an idle queue's member stop fetching, which is most of what the queue costs. The {@link ReadyReader} then reads
 * the queue along with all other idle ones, and hands it back at the first record. The core ignores a record that it
 * has had, so it does no harm that both read for a moment. Thread-safe.
 */
public final class IdleWatch {
    private final Runnable wakeSharedReader;
    private volatile Runnable wakeMember = () -> {};
    private volatile boolean on;

    public IdleWatch(ReadyReader shared) {
        this.wakeSharedReader = shared::wake;
    }

    boolean isOn() {
        return on;
    }

    /** For the member. */
    void begin(Runnable onEnd) {
        wakeMember = onEnd;
        on = true;
        wakeSharedReader.run();
    }

    /** For either reader. */
    void end() {
        if (on) {
            on = false;
            wakeSharedReader.run();
            wakeMember.run();
        }
    }
}
