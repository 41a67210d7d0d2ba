package dev.sluice.common.internal.wire;

import dev.sluice.common.internal.json.ExactValues;
import dev.sluice.common.internal.json.KnownFields;
import dev.sluice.common.internal.json.WholeObjects;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;

/** The mapper for results, and for payloads whose type brings none. Programs that use neither never load Jackson. */
public final class DefaultJson {
    public static final ObjectMapper MAPPER = unchecked()
            .addModule(new SimpleModule("nothing lost")
                    .setSerializerModifier(new WholeObjects(unchecked().build()))
                    .setDeserializerModifier(new KnownFields()))
            .build();

    private DefaultJson() {}

    private static JsonMapper.Builder unchecked() {
        return ExactValues.mapper()
                .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
                .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
                .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES);
    }
}
