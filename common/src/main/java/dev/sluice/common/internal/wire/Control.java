package dev.sluice.common.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.common.internal.check.Checks;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * What a fleet's workers are told through its compacted state topic. Keys and values are text, and a value starts
 * with its format version. The last record of a key stands.
 */
public sealed interface Control {
    /** Where checkpoints, bookmarks and resolutions are, which are not controls. */
    int RECORDS_PARTITION = 0;

    /** Where pauses, settings and cancellations are. A worker reads all of it before its first task. */
    int CONTROLS_PARTITION = 1;
    /** Where demands are, of which a worker reads only what is new, and the claims to the fleet's topics. */
    int DEMANDS_PARTITION = 2;

    /** How long a cancellation waits for its task: longer than any delay. */
    Duration CANCEL_LIFETIME = Duration.ofDays(400);

    /** Pauses or resumes one task type, or with no type the whole queue. */
    record Pause(@Nullable String type, boolean paused) implements Control {}

    /**
     * Cancels the tasks with this id that were stored before the cutoff.
     *
     * @param at decides by the publisher's clock where the cutoff cannot; null withdraws the cancellation
     * @param seen when the tracked task that had this id at the time was sent
     */
    record Cancel(
            String id,
            @Nullable Instant at,
            Cutoff cutoff,
            @Nullable Instant seen) implements Control {
        public Cancel(String id, @Nullable Instant at) {
            this(id, at, Cutoff.UNKNOWN, null);
        }
    }

    /** How many of the queue's tasks each worker runs at once. Null goes back to the workers' own settings. */
    record Concurrency(@Nullable Integer tasks) implements Control {
        public Concurrency {
            if (tasks != null) {
                Checks.concurrency(tasks);
            }
        }
    }

    /** How many attempts a second the fleet may start. Null goes back to the workers' own settings. */
    record Rate(@Nullable Double perSecond) implements Control {
        public Rate {
            if (perSecond != null) {
                Checks.rate(perSecond);
            }
        }
    }

    /** How many tasks a second a worker could start. Negative once it has left. */
    record Demand(String worker, double perSecond) implements Control {}

    default int partition() {
        return this instanceof Demand ? DEMANDS_PARTITION : CONTROLS_PARTITION;
    }

    default byte[] key() {
        String key = "";
        if (this instanceof Pause pause) {
            key = "pause/" + (pause.type() == null ? "" : pause.type());
        } else if (this instanceof Cancel cancel) {
            key = "cancel/" + cancel.id();
        } else if (this instanceof Demand demand) {
            key = "demand/" + demand.worker();
        } else if (this instanceof Concurrency) {
            key = "set/concurrency";
        } else if (this instanceof Rate) {
            key = "set/rate";
        }
        return key.getBytes(UTF_8);
    }

    /** Null, a tombstone, for a withdrawn cancellation and for a demand of less than nothing. */
    default byte @Nullable [] value() {
        Object value = null;
        if (this instanceof Pause pause) {
            value = pause.paused();
        } else if (this instanceof Cancel cancel) {
            value = cancel.at();
        } else if (this instanceof Demand demand && demand.perSecond() >= 0) {
            value = demand.perSecond();
        } else if (this instanceof Concurrency concurrency) {
            value = Objects.toString(concurrency.tasks(), "none");
        } else if (this instanceof Rate rate) {
            value = Objects.toString(rate.perSecond(), "none");
        }
        return value == null ? null : ("1 " + value).getBytes(UTF_8);
    }

    /** What an older version would not understand is in headers, which it ignores. */
    default ProducerRecord<byte[], byte[]> toRecord(String stateTopic) {
        List<Header> headers = new ArrayList<>();
        if (this instanceof Cancel cancel) {
            cancel.cutoff().write(headers);
            if (cancel.seen() != null) {
                headers.add(TaskHeaders.of(TaskHeaders.SENT, cancel.seen()));
            }
        }
        return new ProducerRecord<>(stateTopic, partition(), key(), value(), headers);
    }

    /** Empty for a record that is damaged, or of another kind or version. */
    static Optional<Control> parse(ConsumerRecord<byte[], byte[]> record) {
        byte[] key = record.key();
        byte[] value = record.value();
        String[] name = key == null ? new String[0] : new String(key, UTF_8).split("/", 2);
        String text = value == null ? null : new String(value, UTF_8);
        if (name.length != 2 || (text != null && !text.startsWith("1 "))) {
            return Optional.empty();
        }
        String field = text == null ? null : text.substring(2);
        return Optional.ofNullable(
                switch (name[0]) {
                    case "pause" -> new Pause(name[1].isEmpty() ? null : name[1], "true".equals(field));
                    case "cancel" ->
                        new Cancel(
                                name[1],
                                TaskHeaders.parseInstant(field),
                                Cutoff.read(record.headers()),
                                TaskHeaders.instant(record.headers(), TaskHeaders.SENT));
                    case "demand" ->
                        new Demand(
                                name[1],
                                field != null && field.matches("\\d+\\.\\d+(E-?\\d+)?")
                                        ? Double.parseDouble(field)
                                        : -1);
                    case "set" -> parseSetting(name[1], field);
                    default -> null;
                });
    }

    private static @Nullable Control parseSetting(String name, @Nullable String field) {
        String number = "none".equals(field) ? null : field;
        try {
            return switch (name) {
                case "concurrency" -> new Concurrency(number == null ? null : Integer.valueOf(number));
                case "rate" -> new Rate(number == null ? null : Double.valueOf(number));
                default -> null;
            };
        } catch (IllegalArgumentException damaged) {
            return null;
        }
    }
}
