package dev.sluice.bench;

import dev.sluice.bench.workload.Variant;
import dev.sluice.bench.workload.Workload;

/**
 * What a contest measures.
 *
 * @param weighed whether it runs in a small heap, and has its live heap measured
 */
record Case(String name, Workload workload, Variant variant, int tasks, boolean weighed) {
    static Case of(Workload workload, Variant variant, int tasks) {
        return new Case(workload + (variant == Variant.PLAIN ? "" : "/" + variant), workload, variant, tasks, false);
    }

    /** Cases with the same input can read the same topic. */
    String input() {
        return workload.keyPattern() + "-" + variant.withoutFeatures() + "-" + tasks;
    }

    Case scaled(double scale) {
        return new Case(name, workload, variant, Math.max(100, (int) (tasks * scale)), weighed);
    }
}
