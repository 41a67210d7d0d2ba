package dev.sluice.acceptance.simulation;

import dev.sluice.consumer.core.Job;
import dev.sluice.consumer.core.Log;

/** A record in a log, with what its handler will do. Each record is a task of its own in the history. */
final class Entry {
    enum Ordering {
        ORDERED,
        UNORDERED,
        /** Ordered on some workers. */
        FLEXIBLE
    }

    enum Ending {
        SUCCEEDS,
        REJECTS,
        KILLS
    }

    /** The handler fails the first {@code failures} attempts. A {@code deaf} one ignores being cancelled. */
    record Script(int millis, int failures, Ending ending, boolean deaf) {
        static Script succeedsAfter(int millis) {
            return new Script(millis, 0, Ending.SUCCEEDS, false);
        }
    }

    /** The record in a worker's memory. */
    static final class Loaded extends Job {
        final Entry entry;

        Loaded(Entry entry, Log log, long offset, boolean flexibleIsOrdered) {
            super(
                    log,
                    offset,
                    entry.key,
                    entry.ordering == Ordering.ORDERED || (entry.ordering == Ordering.FLEXIBLE && flexibleIsOrdered),
                    entry.bytes,
                    1);
            this.entry = entry;
        }
    }

    final long key;
    final Ordering ordering;
    final int bytes;
    final Script script;
    final int earlierAttempts;

    int number;
    int kills;
    /** When the attempt after {@link #failedAttempt} is due. */
    long dueAt;

    int failedAttempt;
    /** Strikes that it got alone from faults that were not its doing, and that no worker can tell from its own. */
    int mishaps;

    Entry(long key, Ordering ordering, int bytes, Script script, int earlierAttempts) {
        this.key = key;
        this.ordering = ordering;
        this.bytes = bytes;
        this.script = script;
        this.earlierAttempts = earlierAttempts;
    }

    Entry retryAfter(int attempts) {
        return new Entry(key, ordering, bytes, script, attempts);
    }

    Entry redriven() {
        return new Entry(key, ordering, bytes, Script.succeedsAfter(script.millis()), 0);
    }
}
