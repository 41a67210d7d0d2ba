package dev.sluice.consumer.internal.engine;

/**
 * Decides which threads run handlers. Runners are summoned one at a time and only while a job is waiting, and each
 * goes on taking jobs until there is none. Guarded by the engine's lock.
 *
 * <p>A virtual thread keeps its carrier until it blocks or ends. So that quick tasks cannot shut out those waking from
 * I/O, a few runners end at every tick. So that long computations cannot shut out all other tasks, platform threads
 * stand in while no virtual thread gets to start.
 */
final class Crew {
    enum Kind {
        NOBODY,
        VIRTUAL,
        PLATFORM
    }

    private static final long OVERDUE_MILLIS = 250;

    private final int carriers;

    private Kind preferred;
    private Kind expected = Kind.NOBODY;
    private long summonedAt;
    private int toRetire;

    Crew(int carriers) {
        this.carriers = carriers;
        this.preferred = carriers > 0 ? Kind.VIRTUAL : Kind.PLATFORM;
    }

    boolean expectsSomeone() {
        return expected != Kind.NOBODY;
    }

    /** The caller starts such a runner once it has let go of the lock. */
    Kind summon(long now) {
        expected = preferred;
        summonedAt = now;
        return expected;
    }

    /** Whether a runner should take another job. */
    boolean mayWork(Kind runner, boolean arriving) {
        if (arriving) {
            expected = expected == runner ? Kind.NOBODY : expected;
            preferred = runner == Kind.VIRTUAL ? runner : preferred;
            return true;
        }
        if (toRetire > 0 && runner == Kind.VIRTUAL) {
            toRetire--;
            return false;
        }
        return runner == Kind.VIRTUAL || preferred == Kind.PLATFORM;
    }

    void tick(long now) {
        toRetire = carriers;
        if (expected != Kind.NOBODY && now - summonedAt > OVERDUE_MILLIS) {
            // The late virtual runner ends this when it arrives.
            preferred = expected == Kind.VIRTUAL ? Kind.PLATFORM : preferred;
            expected = Kind.NOBODY;
        }
    }
}
