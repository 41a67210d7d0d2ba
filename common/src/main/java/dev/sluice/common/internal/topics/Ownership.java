package dev.sluice.common.internal.topics;

import dev.sluice.common.Fleet;
import dev.sluice.common.NameTakenException;
import dev.sluice.common.internal.wire.Control;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.admin.TopicDescription;

/**
 * Whose a set of side topics is. Group {@code b} of queue {@code a} and the queue {@code a.b} would both have
 * {@code a.b.dlq} and the rest, so the first to create {@code a.b.state} marks it: with one spare partition for each
 * part of the name that is the group's. Unlike a record, that mark is made in one step with the topic, and anyone who
 * may describe the topic can read it.
 */
public final class Ownership {
    private static final int USED_PARTITIONS = Control.DEMANDS_PARTITION + 1;

    private Ownership() {}

    static int statePartitions(Fleet fleet) {
        return USED_PARTITIONS + (fleet.isDefault() ? 0 : partsOf(fleet.group()).size());
    }

    /** Whether any other fleet could have the same topics. */
    public static boolean isContestable(Fleet fleet) {
        return !fleet.isDefault() || fleet.queue().contains(".");
    }

    /** The fleet that a state topic is marked for. A count that can mean no group means the default fleet. */
    public static Optional<Fleet> ownerOf(TopicDescription state) {
        List<String> parts = partsOf(state.name().substring(0, state.name().lastIndexOf('.')));
        int spare = state.partitions().size() - USED_PARTITIONS;
        // Too few partitions: some client auto-created it, and no fleet has grown it yet.
        if (spare < 0) {
            return Optional.empty();
        }
        int split = spare < parts.size() ? parts.size() - spare : parts.size();
        String group = split == parts.size() ? null : String.join(".", parts.subList(split, parts.size()));
        try {
            return Optional.of(Fleet.of(String.join(".", parts.subList(0, split)), group));
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    /** The fleet that has this one's topics, if that is another. */
    public static Optional<Fleet> rivalOf(Fleet fleet, TopicDescription state) {
        return ownerOf(state).filter(owner -> !owner.equals(fleet));
    }

    static void check(Fleet fleet, TopicDescription state) {
        rivalOf(fleet, state).ifPresent(owner -> {
            throw new NameTakenException("queue " + fleet.label() + " would share " + fleet.deadLetterTopic()
                    + " and its other topics with queue " + owner.label() + ", which has them (" + state.name()
                    + " has " + state.partitions().size() + " partitions, not " + statePartitions(fleet)
                    + "); choose another queue name or --group");
        });
    }

    private static List<String> partsOf(String name) {
        return List.of(name.split("\\.", -1));
    }
}
