package dev.sluice.admin;

import java.util.List;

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
}
