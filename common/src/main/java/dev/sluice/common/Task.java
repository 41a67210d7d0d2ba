package dev.sluice.common;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.common.text.Text;
import dev.sluice.common.wire.TaskHeaders;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/** A task to publish, made by {@link TaskType#task}. Immutable: each setter returns a copy. */
public final class Task<T> {
    private final TaskType<T> type;
    private final T payload;
    private final byte @Nullable [] key;
    private final @Nullable String id;
    private final List<Header> headers;

    Task(TaskType<T> type, T payload) {
        this(type, payload, null, null, List.of());
    }

    private Task(TaskType<T> type, T payload, byte @Nullable [] key, @Nullable String id, List<Header> headers) {
        this.type = type;
        this.payload = payload;
        this.key = key;
        this.id = id;
        this.headers = headers;
    }

    /** Tasks with the same key run one at a time, in the order they were published. */
    public Task<T> key(String key) {
        return new Task<>(type, payload, key.getBytes(UTF_8), id, headers);
    }

    public Task<T> key(byte[] key) {
        return new Task<>(type, payload, key.clone(), id, headers);
    }

    public byte @Nullable [] key() {
        return key;
    }

    /** Replaces the generated id. Sluice does not drop duplicates: two tasks with one id both run. */
    public Task<T> id(String id) {
        return new Task<>(type, payload, key, Text.checkName("a task's id", id), headers);
    }

    /** The id that the caller chose, if any. */
    public @Nullable String id() {
        return id;
    }

    /** Adds a header, which stays with the task through retries, dead letter and redrive. */
    public Task<T> header(String name, String value) {
        return header(name, value.getBytes(UTF_8));
    }

    public Task<T> header(String name, byte @Nullable [] value) {
        if (name.startsWith(TaskHeaders.PREFIX)) {
            throw new IllegalArgumentException("header " + Text.quote(name) + " must not start with "
                    + TaskHeaders.PREFIX + ", which Sluice uses for its own headers");
        }
        List<Header> more = new ArrayList<>(headers);
        more.add(new RecordHeader(name, value == null ? null : value.clone()));
        return new Task<>(type, payload, key, id, List.copyOf(more));
    }

    public List<Header> headers() {
        return headers;
    }

    public TaskType<T> type() {
        return type;
    }

    public T payload() {
        return payload;
    }
}
