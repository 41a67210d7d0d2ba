package dev.sluice.cli.serve;

import dev.sluice.common.internal.text.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** The scalar fields of a JSON object, as text. One that is null counts as absent. */
record Fields(Map<String, String> values) {

    /** Reads an object, or an empty body. {@code others} may hold any JSON, and are passed over. */
    static Fields read(JsonParser in, List<String> scalars, List<String> others) {
        Map<String, String> values = new HashMap<>();
        JsonToken first = in.hasCurrentToken() ? in.currentToken() : in.nextToken();
        if (first != null && first != JsonToken.START_OBJECT) {
            throw new IllegalArgumentException("a JSON object is needed here");
        }
        while (in.nextToken() == JsonToken.PROPERTY_NAME) {
            String name = in.currentName();
            JsonToken value = in.nextToken();
            if (others.contains(name)) {
                in.skipChildren();
            } else if (!scalars.contains(name)) {
                throw new IllegalArgumentException("there is no field " + Text.quote(name) + "; the fields are "
                        + String.join(", ", others) + (others.isEmpty() ? "" : ", ") + String.join(", ", scalars));
            } else if (!value.isScalarValue()) {
                throw new IllegalArgumentException("field " + Text.quote(name) + " must not be an object or an array");
            } else if (value != JsonToken.VALUE_NULL) {
                values.put(name, in.getString());
            }
        }
        return new Fields(values);
    }

    /** See {@link #parse}. */
    <T> Optional<T> get(String name, String form, Function<String, T> parser) {
        return Optional.ofNullable(values.get(name)).map(text -> parse("field \"" + name + "\"", form, parser, text));
    }

    /** {@code form} says what {@code parser} takes, for when it throws or returns null. */
    static <T> T parse(String what, String form, Function<String, T> parser, String text) {
        try {
            return Objects.requireNonNull(parser.apply(text));
        } catch (RuntimeException e) {
            throw new IllegalArgumentException(what + " must be " + form + ", but was " + Text.quote(text), e);
        }
    }
}
