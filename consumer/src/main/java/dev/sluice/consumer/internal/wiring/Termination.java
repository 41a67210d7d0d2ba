package dev.sluice.consumer.internal.wiring;

import dev.sluice.common.SluiceException;
import dev.sluice.common.internal.client.KafkaErrors;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * How far a worker is on its way to stopping, and why. It works on a full heap: it needs no memory, and holds some back
 * for saying what went wrong. It has no lock either, because a virtual thread that is next in line for one, and has no
 * memory to run, would shut out every other. Thread-safe.
 */
final class Termination {
    /** One region of a G1 heap, which is the least that helps when freed, less an array's header. */
    private static final int RESERVE_BYTES =
            (int) Math.min(16 << 20, Math.max(1 << 20, Runtime.getRuntime().maxMemory() / 2_048)) - 64;

    private final Thread keeper;
    private final SluiceException noMemory =
            new SluiceException("the worker stopped: it ran out of memory", new OutOfMemoryError());
    /** For closing and for the last words. Handlers that still run can use up the first. */
    private final @Nullable Object[] reserves = {new byte[RESERVE_BYTES], new byte[RESERVE_BYTES]};

    private volatile boolean asked;
    private volatile boolean over;
    private volatile @Nullable String reason;
    private volatile @Nullable Throwable cause;
    private volatile @Nullable Throwable echo;

    /** @param keeper the thread that waits for each stage, and ends once it is all over */
    Termination(Thread keeper) {
        this.keeper = keeper;
    }

    /** @param why null if the worker's user asks, which is no failure */
    void ask(@Nullable String why) {
        if (why != null && reason == null) {
            reason = why;
        }
        asked = true;
        LockSupport.unpark(keeper);
    }

    /** @param isEcho whether it only shows that something else has failed, which is then the better cause */
    void fail(Throwable error, boolean isEcho) {
        if (isEcho) {
            echo = error;
        } else if (cause == null) {
            cause = error;
        }
        ask(null);
    }

    void makeRoom() {
        reserves[0] = null;
    }

    void makeRoomForLastWords() {
        reserves[0] = null;
        reserves[1] = null;
    }

    void finish() {
        makeRoomForLastWords();
        over = true;
        LockSupport.unpark(keeper);
    }

    boolean hasFailed() {
        return cause != null || echo != null;
    }

    boolean isOver() {
        return over;
    }

    /** For the keeper. */
    void awaitAsked() throws InterruptedException {
        while (!asked) {
            park();
        }
    }

    /** For the keeper. */
    void awaitFailureOrEnd() throws InterruptedException {
        while (!hasFailed() && !over) {
            park();
        }
    }

    void awaitEnd() throws InterruptedException {
        while (!over) {
            keeper.join();
        }
    }

    /** Null unless the worker stops by itself. */
    @Nullable
    SluiceException failure() {
        Throwable error = cause != null ? cause : echo;
        if (error == null && reason == null) {
            return null;
        }
        try {
            return new SluiceException(
                    "the worker stopped: " + (error != null ? KafkaErrors.describe(error) : reason), error);
        } catch (OutOfMemoryError | LinkageError e) {
            // The latter is what is left of a class that had no memory to initialise.
            return noMemory;
        }
    }

    private static void park() throws InterruptedException {
        LockSupport.park();
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
    }
}
