package dev.sluice.consumer.internal.attempt;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.common.internal.text.Throwables;
import dev.sluice.common.internal.wire.DefaultJson;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** A handler's saved state as it is kept: JSON of a bounded size. */
public final class SavedState {
    public static final int MAX_BYTES = 4 << 10;

    private SavedState() {}

    /** Throws {@link IllegalArgumentException} for a state that cannot be kept. */
    public static String write(Object state) {
        Objects.requireNonNull(state, "state");
        byte[] json;
        try {
            json = DefaultJson.MAPPER.writeValueAsBytes(state);
        } catch (JacksonException e) {
            throw new IllegalArgumentException("the state cannot be written as JSON: " + Throwables.message(e), e);
        }
        if (json.length > MAX_BYTES) {
            throw new IllegalArgumentException(
                    "a saved state may have " + MAX_BYTES + " bytes as JSON, but this one has " + json.length
                            + "; keep the data elsewhere, and save where it is");
        }
        return new String(json, UTF_8);
    }

    public static <T> Optional<T> read(@Nullable String json, Class<T> type) {
        try {
            return json == null ? Optional.empty() : Optional.ofNullable(DefaultJson.MAPPER.readValue(json, type));
        } catch (JacksonException e) {
            throw new IllegalArgumentException(
                    "the saved state is no " + type.getName() + ": " + Throwables.message(e), e);
        }
    }
}
