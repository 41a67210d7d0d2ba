package dev.sluice.consumer.internal.wiring;

import dev.sluice.common.SluiceException;
import dev.sluice.common.internal.client.KafkaErrors;
import org.jspecify.annotations.Nullable;

/**
 * How far a worker is on its way to stopping, and why. It works on a full heap: it waits on a monitor, which needs no
 * memory, and holds some back for saying what went wrong. Thread-safe.
 */
final class Termination {
    /** One region of a G1 heap, which is the least that helps when freed, less an array's header. */
    private static final int RESERVE_BYTES =
            (int) Math.min(16 << 20, Math.max(1 << 20, Runtime.getRuntime().maxMemory() / 2_048)) - 64;

    private final SluiceException noMemory =
            new SluiceException("the worker stopped: it ran out of memory", new OutOfMemoryError());
    /** For closing and for the last words. Handlers that still run can use up the first. */
    private final @Nullable Object[] reserves = {new byte[RESERVE_BYTES], new byte[RESERVE_BYTES]};

    private boolean asked;
    private boolean over;
    private @Nullable String reason;
    private @Nullable Throwable cause;
    private boolean causeIsEcho;

    /** @param why null if the worker's user asks, which is no failure */
    synchronized void ask(@Nullable String why) {
        reason = reason == null ? why : reason;
        asked = true;
        notifyAll();
    }

    /** @param echo whether it only shows that something else has failed, which is then the better cause */
    synchronized void fail(Throwable error, boolean echo) {
        if (cause == null || (causeIsEcho && !echo)) {
            cause = error;
            causeIsEcho = echo;
        }
        asked = true;
        notifyAll();
    }

    synchronized void makeRoom() {
        reserves[0] = null;
    }

    synchronized void makeRoomForLastWords() {
        reserves[0] = null;
        reserves[1] = null;
    }

    synchronized void finish() {
        makeRoomForLastWords();
        over = true;
        notifyAll();
    }

    synchronized boolean hasFailed() {
        return cause != null;
    }

    synchronized boolean isOver() {
        return over;
    }

    synchronized void awaitAsked() throws InterruptedException {
        while (!asked) {
            wait();
        }
    }

    synchronized void awaitFailureOrEnd() throws InterruptedException {
        while (cause == null && !over) {
            wait();
        }
    }

    synchronized void awaitEnd() throws InterruptedException {
        while (!over) {
            wait();
        }
    }

    /** Null unless the worker stops by itself. */
    @Nullable
    synchronized SluiceException failure() {
        if (cause == null && reason == null) {
            return null;
        }
        try {
            return new SluiceException(
                    "the worker stopped: " + (cause != null ? KafkaErrors.describe(cause) : reason), cause);
        } catch (OutOfMemoryError | LinkageError e) {
            // The latter is what is left of a class that had no memory to initialise.
            return noMemory;
        }
    }
}
