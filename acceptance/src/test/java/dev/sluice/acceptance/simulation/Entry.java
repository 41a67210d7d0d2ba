package dev.sluice.acceptance.simulation;

import dev.sluice.consumer.internal.schedule.Gate;
import dev.sluice.consumer.internal.schedule.Job;
import dev.sluice.consumer.internal.schedule.Log;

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

        boolean succeedsAtOnce() {
            return failures == 0 && ending == Ending.SUCCEEDS;
        }
    }

    /** The record in a worker's memory. */
    static final class Loaded extends Job {
        final Entry entry;
        final Member reader;

        Loaded(Entry entry, Log log, long offset, Member reader) {
            super(
                    log,
                    offset,
                    entry.key,
                    entry.ordering == Ordering.ORDERED
                            || (entry.ordering == Ordering.FLEXIBLE && reader.node.flexibleIsOrdered),
                    entry.bytes,
                    1);
            this.entry = entry;
            this.reader = reader;
        }

        @Override
        protected Gate gate() {
            reader.turnstile.nextInLine = this;
            return reader.controls.gate(entry.type);
        }

        @Override
        protected int idHash() {
            return entry.idHash();
        }
    }

    final long key;
    final Ordering ordering;
    /** Its place in {@link Flow#types}. */
    final int type;

    final int bytes;
    final Script script;
    final int earlierAttempts;

    int number;
    int kills;
    /** Kills since a worker last reached it too late to be taking care. */
    int killsInARow;
    /** When the attempt after {@link #failedAttempt} is due. */
    long dueAt;

    int failedAttempt;
    /** Strikes that it got alone from faults that were not its doing, and that no worker can tell from its own. */
    int mishaps;

    Entry(long key, Ordering ordering, int type, int bytes, Script script, int earlierAttempts) {
        this.key = key;
        this.ordering = ordering;
        this.type = type;
        this.bytes = bytes;
        this.script = script;
        this.earlierAttempts = earlierAttempts;
    }

    int idHash() {
        return number + 1;
    }

    Entry retryAfter(int attempts) {
        return new Entry(key, ordering, type, bytes, script, attempts);
    }

    Entry redriven() {
        return new Entry(key, ordering, type, bytes, Script.succeedsAfter(script.millis()), 0);
    }
}
