package dev.sluice.consumer.internal.engine;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/** A lock that is held for well under a microsecond by most, and shared by virtual and platform threads. */
final class Mutex {
    private static final int SPINS = 50;
    /** For about as long as it takes to settle a {@link Stint} and take the next. To be parked would cost a reader more. */
    private static final int BARGING_SPINS = 2_000;

    private final ReentrantLock lock = new ReentrantLock();

    /** Waits for about as long as a runner holds it. */
    boolean tryLock() {
        return lock.tryLock() || spin(SPINS);
    }

    /** For the threads that run handlers. */
    void lock() {
        lock.lock();
    }

    void unlock() {
        lock.unlock();
    }

    private boolean spin(int times) {
        for (int i = 0; i < times; i++) {
            if (!lock.isLocked() && lock.tryLock()) {
                return true;
            }
            Thread.onSpinWait();
        }
        return false;
    }

    /**
     * The waiter first in line can be a virtual thread that gets no carrier while handlers compute. Those behind it
     * would wait with the lock free, so all other threads keep trying from the front.
     */
    void barge() {
        if (spin(BARGING_SPINS)) {
            return;
        }
        boolean interrupted = false;
        while (true) {
            try {
                if (lock.tryLock(1, TimeUnit.MILLISECONDS)) {
                    break;
                }
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
