package dev.sluice.consumer.internal.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.common.internal.text.Text;
import dev.sluice.common.internal.wire.DefaultJson;
import dev.sluice.consumer.TaskContext;
import dev.sluice.consumer.internal.attempt.SavedState;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/**
 * Carries one attempt's saved state to and from a child, as JSON. Nothing can be thrown at a child, so a state that
 * cannot be kept is logged, once for the attempt, and the last good one stands. Thread-safe.
 */
final class ChildState {
    private static final Logger LOG = LoggerFactory.getLogger(ChildState.class);

    private final TaskContext task;
    private final AtomicBoolean warned = new AtomicBoolean();

    ChildState(TaskContext task) {
        this.task = task;
    }

    /** On one line, or null if nothing is saved. */
    static @Nullable String savedBy(TaskContext task) {
        return task.saved(JsonNode.class)
                .map(state -> new String(DefaultJson.MAPPER.writeValueAsBytes(state), UTF_8))
                .orElse(null);
    }

    void save(String json) {
        JsonNode state;
        try {
            state = DefaultJson.MAPPER.readValue(json, JsonNode.class);
        } catch (JacksonException | NumberFormatException e) {
            refuse("it is not one JSON value of at most " + SavedState.MAX_BYTES + " bytes");
            return;
        }
        keep(state);
    }

    void keep(Object state) {
        try {
            if (!task.save(state)) {
                refuse("its attempt has ended, or its partition's tasks have saved too much");
            }
        } catch (IllegalArgumentException e) {
            refuse(String.valueOf(e.getMessage()));
        }
    }

    private void refuse(String why) {
        if (!warned.getAndSet(true)) {
            LOG.warn("{}: its state is not saved: {}", ChildLog.labelOf(task.id()), Text.line(why));
        }
    }
}
