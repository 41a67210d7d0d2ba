package dev.sluice.admin;

import java.util.List;

/**
 * Dead letters by kind of error.
 *
 * @param groups the largest first; at most {@value #MAX_GROUPS}
 */
public record DeadLetterSummary(long total, List<ErrorGroup> groups) {
    public static final int MAX_GROUPS = 10_000;

    /** Those whose kind of error first appeared after there were already {@value #MAX_GROUPS} groups. */
    public long ungrouped() {
        return total - groups.stream().mapToLong(ErrorGroup::count).sum();
    }
}
