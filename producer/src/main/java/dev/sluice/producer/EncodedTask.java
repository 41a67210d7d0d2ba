package dev.sluice.producer;

import dev.sluice.common.Fleet;
import dev.sluice.common.Task;
import dev.sluice.common.TaskStatus;
import dev.sluice.common.TaskType;
import dev.sluice.common.client.KafkaErrors;
import dev.sluice.common.text.Text;
import dev.sluice.common.wire.DelayLadder;
import dev.sluice.common.wire.TaskHeaders;
import java.time.Instant;
import java.util.Objects;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * A valid task as a Kafka record.
 *
 * @param record what it would be in its queue
 * @param due null unless it is delayed
 * @param queued its first report, if it is tracked
 * @param bytes no less than the record takes in a batch of its own, which is what Kafka's limit applies to
 */
record EncodedTask(
        String id,
        ProducerRecord<byte[], byte[]> record,
        long bytes,
        @Nullable Instant due,
        @Nullable TaskStatus queued) {
    private static final Header TRACK = TaskHeaders.of(TaskHeaders.TRACK, 1);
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
        Instant due = null;
        TaskStatus queued = null;
        if (task.isTimed() || task.isTracked()) {
            Instant now = Instant.now();
            due = task.due(now).isAfter(now) ? task.due(now) : null;
            queued = task.isTracked() ? TaskStatus.queued(id, now, 0) : null;
            addLife(task, now, due, headers);
        }
        task.headers().forEach(headers::add);
        byte[] value = encode(task, headers);

        long bytes = FRAMING + sizeOf(task.key()) + sizeOf(value) + LENGTH;
        for (Header header : headers) {
            bytes += LENGTH + Utils.utf8Length(header.key()) + sizeOf(header.value());
        }
        if (due != null) {
            // The worker that moves it compresses it, which makes random bytes a little longer.
            bytes += 32 + bytes / 4_096;
        }
        var record = new ProducerRecord<>(type.queue(), null, task.key(), value, headers);
        return new EncodedTask(id, record, bytes, due, queued);
    }

    String queue() {
        return record.topic();
    }

    /** The topic that it is written to. */
    String topic() {
        return due == null ? queue() : Fleet.of(queue()).delayTopic();
    }

    /** To be sent at once: a rung's wait counts from the record's timestamp. */
    ProducerRecord<byte[], byte[]> outgoing() {
        if (due == null) {
            return record;
        }
        long now = System.currentTimeMillis();
        int rung = DelayLadder.rungFor(due.toEpochMilli() - now);
        return new ProducerRecord<>(topic(), rung, now, record.key(), record.value(), record.headers());
    }

    private static void addLife(Task<?> task, Instant now, @Nullable Instant due, RecordHeaders headers) {
        Instant deadline = task.deadline(now);
        if (deadline != null && due != null && !deadline.isAfter(due)) {
            throw new InvalidTaskException(
                    "the task would expire at " + deadline + ", before it is due at " + due + ", and so never run",
                    null);
        }
        if (deadline != null) {
            headers.add(
                    TaskHeaders.of(TaskHeaders.EXPIRES, deadline.isBefore(Instant.EPOCH) ? Instant.EPOCH : deadline));
        }
        if (due != null) {
            headers.add(TaskHeaders.of(TaskHeaders.DUE, due));
        }
        if (task.isTracked()) {
            headers.add(TRACK);
        }
        if (task.isTracked() || due != null) {
            headers.add(TaskHeaders.of(TaskHeaders.SENT, now));
        }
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
