package dev.sluice.consumer.internal.control;

import dev.sluice.common.FleetSettings;
import dev.sluice.common.Pauses;
import dev.sluice.common.internal.log.ControlState;
import dev.sluice.common.internal.log.Handovers;
import dev.sluice.common.internal.wire.Control;
import java.util.Set;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** What a worker asks of the pauses, settings and cancellations of one fleet. One thread changes them, and any may ask. */
public final class Controls {
    private final ControlState state = new ControlState();

    /** Takes in the state topic's next record, and returns what it says, or null if it is no control. */
    public @Nullable Control apply(ConsumerRecord<byte[], byte[]> record) {
        return state.apply(record);
    }

    /**
     * Call, from any thread, with each new look at the queue and at its default fleet's delay topic. Offsets in a deleted
     * topic would otherwise cancel tasks in its successor.
     */
    public void noteTopic(TopicDescription topic) {
        state.noteTopic(topic);
    }

    public Handovers handovers() {
        return state.handovers();
    }

    public Pauses pauses() {
        return state.pauses();
    }

    public FleetSettings settings() {
        return state.settings();
    }

    public Set<String> cancelledIds() {
        return Set.copyOf(state.cancelledIds());
    }

    /** Whether a record of the queue, or a {@code forwarded} one of the ready topic, is a cancelled task. */
    public boolean cancels(ConsumerRecord<?, ?> record, boolean forwarded) {
        return state.cancels(record, forwarded);
    }
}
