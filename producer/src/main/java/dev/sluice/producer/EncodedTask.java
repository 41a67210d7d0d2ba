package dev.sluice.producer;

import dev.sluice.common.Task;
import dev.sluice.common.TaskType;
import dev.sluice.common.client.KafkaErrors;
import dev.sluice.common.text.Text;
import dev.sluice.common.wire.TaskHeaders;
import java.util.Objects;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * A valid task as a Kafka record.
 *
 * @param bytes no less than the record takes in a batch of its own, which is what Kafka's limit applies to
 */
record EncodedTask(String id, ProducerRecord<byte[], byte[]> record, long bytes) {
    private static final Header VERSION = TaskHeaders.of(TaskHeaders.VERSION, TaskHeaders.CURRENT_VERSION);
    /** A batch's header, and the fixed fields of a record at their longest. */
    private static final int FRAMING = 61 + 21;
    /** The longest form of the number that precedes each field. */
    private static final int LENGTH = 5;

    static <T> EncodedTask of(Task<T> task, TaskIds ids) {
        TaskType<T> type = task.type();
        validate(task);
        String id = task.id() != null ? task.id() : ids.next();
        RecordHeaders headers = new RecordHeaders();
        headers.add(VERSION).add(TaskHeaders.of(TaskHeaders.ID, id));
        if (type.name() != null) {
            headers.add(TaskHeaders.of(TaskHeaders.TYPE, type.name()));
        }
        task.headers().forEach(headers::add);
        byte[] value = encode(task, headers);

        long bytes = FRAMING + sizeOf(task.key()) + sizeOf(value) + LENGTH;
        for (Header header : headers) {
            bytes += LENGTH + Utils.utf8Length(header.key()) + sizeOf(header.value());
        }
        return new EncodedTask(id, new ProducerRecord<>(type.queue(), null, task.key(), value, headers), bytes);
    }

    private static <T> void validate(Task<T> task) {
        try {
            task.type().validate(task.payload());
        } catch (RuntimeException e) {
            String problem = Text.cap(Objects.requireNonNullElse(e.getMessage(), e.toString()), 500);
            throw new InvalidTaskException("the task is not valid for " + task.type() + ": " + Text.line(problem), e);
        }
    }

    private static <T> byte[] encode(Task<T> task, RecordHeaders headers) {
        try {
            return task.type().codec().encode(task.type().queue(), headers, task.payload());
        } catch (RuntimeException e) {
            throw new InvalidTaskException(
                    "cannot encode the task for " + task.type() + ": " + KafkaErrors.describe(e), e);
        }
    }

    private static long sizeOf(byte @Nullable [] field) {
        return LENGTH + (field == null ? 0L : field.length);
    }
}
