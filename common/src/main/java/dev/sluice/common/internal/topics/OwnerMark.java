package dev.sluice.common.internal.topics;

import dev.sluice.common.Fleet;
import dev.sluice.common.internal.wire.Control;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.admin.TopicDescription;

/**
 * What a state topic's partition count says of its owner: it is created with one spare partition for each part of its
 * name that is the group's. This counts only until there is an owner record, and for users who may not read that, as
 * publishers need not.
 */
final class OwnerMark {
    private static final int USED_PARTITIONS = Control.DEMANDS_PARTITION + 1;

    private OwnerMark() {}

    static int partitionsFor(Fleet fleet) {
        return USED_PARTITIONS + (fleet.isDefault() ? 0 : partsOf(fleet.group()).size());
    }

    /** False if some client auto-created the topic, and no fleet has grown it yet. */
    static boolean isOn(TopicDescription state) {
        return state.partitions().size() >= USED_PARTITIONS;
    }

    /** Whether the topic's name leaves any doubt. */
    static boolean isNeededFor(TopicDescription state) {
        return prefixOf(state).size() > 1;
    }

    /** A count that can mean no group means the default fleet. */
    static Optional<Fleet> read(TopicDescription state) {
        if (!isOn(state)) {
            return Optional.empty();
        }
        List<String> parts = prefixOf(state);
        int spare = state.partitions().size() - USED_PARTITIONS;
        int split = spare < parts.size() ? parts.size() - spare : parts.size();
        String group = split == parts.size() ? null : String.join(".", parts.subList(split, parts.size()));
        try {
            return Optional.of(Fleet.of(String.join(".", parts.subList(0, split)), group));
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    private static List<String> prefixOf(TopicDescription state) {
        return partsOf(state.name().substring(0, state.name().lastIndexOf('.')));
    }

    private static List<String> partsOf(String name) {
        return List.of(name.split("\\.", -1));
    }
}
