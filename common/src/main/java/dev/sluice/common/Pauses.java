package dev.sluice.common;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a fleet has been told to pause.
 *
 * @param queue whether the whole queue is paused
 * @param types the task types that are paused by name, sorted; they stay so when the queue is resumed
 */
public record Pauses(boolean queue, List<String> types) {
    public static final Pauses NONE = new Pauses(false, List.of());

    public Pauses {
        types = types.stream().sorted().toList();
    }

    /** What is paused once this type, or with null the whole queue, is paused or resumed. */
    public Pauses with(@Nullable String type, boolean paused) {
        if (type == null) {
            return new Pauses(paused, types);
        }
        List<String> changed = new ArrayList<>(types);
        changed.remove(type);
        if (paused) {
            changed.add(type);
        }
        return new Pauses(queue, changed);
    }

    /** Whether the type is paused by name. */
    public boolean names(@Nullable String type) {
        return type != null && !types.isEmpty() && Collections.binarySearch(types, type) >= 0;
    }
}
