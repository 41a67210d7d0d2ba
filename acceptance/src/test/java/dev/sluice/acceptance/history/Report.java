package dev.sluice.acceptance.history;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** How often each promise was broken, with the first few cases. */
public final class Report {
    private static final int EXAMPLES = 5;

    public enum Breach {
        /** Unfinished, though the queue says it is empty. */
        LOST("lost"),
        OUT_OF_ORDER("out of order"),
        OVERLAPPING("overlapping"),
        REPEATED("repeats beyond the bound"),
        /** An attempt was skipped, forgotten or one too many, or a task was dead-lettered without cause. */
        ATTEMPTS("wrong attempts"),
        BUFFER("over the buffer"),
        CANCELLED("cancelled by a rebalance"),
        IDLE("kept waiting beside a free slot"),
        STUCK("stuck");

        private final String label;

        Breach(String label) {
            this.label = label;
        }
    }

    private final Map<Breach, Long> counts = new EnumMap<>(Breach.class);
    private final List<String> examples = new ArrayList<>();

    long tasks;
    long attempts;
    long deadLetters;
    long faults;
    long allowedRepeats;
    long allowedOverlaps;

    Report() {}

    public long count(Breach breach) {
        return counts.getOrDefault(breach, 0L);
    }

    /** Only the kinds that occurred. */
    public Map<Breach, Long> breaches() {
        return Map.copyOf(counts);
    }

    public boolean isClean() {
        return counts.isEmpty();
    }

    /** Starts of a finished task that a fault accounts for. */
    public long allowedRepeats() {
        return allowedRepeats;
    }

    /** Starts beside an attempt of the same key on a worker that had been frozen. */
    public long allowedOverlaps() {
        return allowedOverlaps;
    }

    void add(Breach breach, Supplier<String> example) {
        if (counts.merge(breach, 1L, Long::sum) <= EXAMPLES) {
            examples.add(breach.label + ": " + example.get());
        }
    }

    @Override
    public String toString() {
        StringBuilder text =
                new StringBuilder("%d tasks, %d attempts, %d dead, %d faults, %d repeats and %d overlaps allowed"
                        .formatted(tasks, attempts, deadLetters, faults, allowedRepeats, allowedOverlaps));
        for (Breach breach : Breach.values()) {
            text.append("; ").append(count(breach)).append(' ').append(breach.label);
        }
        examples.forEach(example -> text.append("\n  ").append(example));
        return text.toString();
    }
}
