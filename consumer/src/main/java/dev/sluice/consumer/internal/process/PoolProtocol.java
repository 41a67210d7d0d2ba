package dev.sluice.consumer.internal.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.common.internal.text.Payloads;
import dev.sluice.consumer.TaskContext;
import java.io.StringWriter;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The lines that a pool and its children exchange. */
final class PoolProtocol {
    static final int MAX_REPLY_BYTES = 4 << 20;

    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .disable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .build();

    /** {@code whole} is false if the line broke off after its id and verdict. */
    record Reply(boolean ok, boolean retry, @Nullable JsonNode result, String error, boolean whole) {}

    private PoolProtocol() {}

    static byte[] request(byte[] payload, TaskContext task) {
        StringWriter line = new StringWriter();
        try (JsonGenerator json = JSON.createGenerator(line)) {
            byte[] key = task.keyBytes();
            String keyText = key == null ? null : Payloads.text(key).orElse(null);
            json.writeStartObject();
            json.writeStringProperty("id", task.id());
            json.writeStringProperty("type", task.type());
            json.writeStringProperty("key", keyText);
            if (key != null && keyText == null) {
                json.writeBinaryProperty("keyBase64", key);
            }
            json.writeNumberProperty("attempt", task.attempt());
            Optional<String> text = Payloads.jsonLine(payload);
            if (text.isPresent()) {
                json.writeName("payload").writeRawValue(text.get());
            } else {
                json.writeBinaryProperty("payloadBase64", payload);
            }
            json.writeEndObject();
        }
        // Some languages' line readers also break at these, which can only be inside strings.
        return (line.toString().replace("\u2028", "\\u2028").replace("\u2029", "\\u2029") + "\n").getBytes(UTF_8);
    }

    /** Empty if the line is anything but a reply to this task. */
    static Optional<Reply> reply(String line, String taskId) {
        ObjectNode fields = JSON.createObjectNode();
        boolean whole = line.stripLeading().startsWith("{") && readFields(line, fields);
        JsonNode id = fields.path("id");
        if (!fields.path("ok").isBoolean()
                || !id.isValueNode()
                || !id.asString().equals(taskId)) {
            return Optional.empty();
        }
        JsonNode retry = fields.path("retry");
        JsonNode error = fields.path("error");
        return Optional.of(new Reply(
                fields.path("ok").booleanValue(),
                !retry.isBoolean() || retry.booleanValue(),
                fields.hasNonNull("result") ? fields.get("result") : null,
                error.isContainer() ? error.toString() : error.asString(""),
                whole));
    }

    /** Field by field, so that a reply with an oversized or broken result still settles its task. */
    private static boolean readFields(String line, ObjectNode fields) {
        try (JsonParser parser = JSON.createParser(line)) {
            parser.nextToken();
            while (parser.nextToken() == JsonToken.PROPERTY_NAME) {
                String name = parser.currentName();
                parser.nextToken();
                fields.set(name, parser.<JsonNode>readValueAsTree());
            }
            return true;
        } catch (JacksonException | NumberFormatException e) {
            return false;
        }
    }
}
