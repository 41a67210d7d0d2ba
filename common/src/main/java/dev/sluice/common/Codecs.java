package dev.sluice.common;

import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ObjectWriter;

/** The codecs behind {@link TaskType}'s factories. */
final class Codecs {
    private Codecs() {}

    record Json<T>(ObjectReader reader, ObjectWriter writer) implements Codec<T> {
        @Override
        public byte[] encode(String queue, Headers headers, T payload) {
            return writer.writeValueAsBytes(payload);
        }

        @Override
        public T decode(String queue, Headers headers, byte @Nullable [] value) {
            return present(reader.<T>readValue(present(value)));
        }
    }

    record Bytes() implements Codec<byte[]> {
        @Override
        public byte[] encode(String queue, Headers headers, byte[] payload) {
            return payload;
        }

        @Override
        public byte[] decode(String queue, Headers headers, byte @Nullable [] value) {
            return value == null ? new byte[0] : value;
        }
    }

    record Serde<T>(Serializer<T> serializer, Deserializer<T> deserializer) implements Codec<T> {
        @Override
        public byte[] encode(String queue, Headers headers, T payload) {
            return serializer.serialize(queue, headers, payload);
        }

        @Override
        public T decode(String queue, Headers headers, byte @Nullable [] value) {
            return present(deserializer.deserialize(queue, headers, value));
        }
    }

    private static <V> V present(@Nullable V value) {
        if (value == null) {
            throw new IllegalArgumentException("the payload is null");
        }
        return value;
    }
}
