package dev.sluice.common.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Uuid;

/**
 * Says that a queue grew from {@code from} partitions. It is open while publishers may still go by that count, and is
 * then closed with the offsets at which those partitions ended.
 *
 * @param queue the id of the queue's topic
 * @param queueEnds by partition; empty while it is open
 * @param readyEnds the same for the ready topic of the fleet that closed it
 */
public record Resize(Uuid queue, int from, Instant at, List<Long> queueEnds, List<Long> readyEnds) {
    /** Kafka's clients look at a topic every five minutes, and clocks differ a little. */
    public static final Duration OPEN_FOR = Duration.ofMinutes(6);

    private static final String KEY_PREFIX = "resize/";
    private static final Pattern KEY = Pattern.compile(KEY_PREFIX + "([1-9]\\d{0,8})");

    public static Resize open(Uuid queue, int from, Instant at) {
        return new Resize(queue, from, at, List.of(), List.of());
    }

    public boolean isOpen() {
        return queueEnds.isEmpty();
    }

    public boolean isDueToClose(Instant now) {
        return at.isBefore(now.minus(OPEN_FOR));
    }

    public Resize closed(List<Long> queueEnds, List<Long> readyEnds) {
        return new Resize(queue, from, at, List.copyOf(queueEnds), List.copyOf(readyEnds));
    }

    /** As it holds for a fleet that was made later, whose ready topic has nothing from before. */
    public Resize inherited() {
        return closed(queueEnds, Collections.nCopies(readyEnds.size(), 0L));
    }

    /** The offset below which one of the earlier partitions can have tasks whose key has moved. */
    public long end(boolean ready, int partition) {
        return isOpen() ? Long.MAX_VALUE : (ready ? readyEnds : queueEnds).get(partition);
    }

    public ProducerRecord<byte[], byte[]> toRecord(String stateTopic) {
        String value = Stream.of(List.of(1, queue, at), queueEnds, readyEnds)
                .flatMap(List::stream)
                .map(String::valueOf)
                .collect(Collectors.joining(" "));
        return new ProducerRecord<>(
                stateTopic, Control.CONTROLS_PARTITION, (KEY_PREFIX + from).getBytes(UTF_8), value.getBytes(UTF_8));
    }

    /** Empty for a record that is damaged, or of another kind or version. */
    public static Optional<Resize> parse(ConsumerRecord<byte[], byte[]> record) {
        Matcher key = KEY.matcher(record.key() == null ? "" : new String(record.key(), UTF_8));
        if (!key.matches() || record.value() == null) {
            return Optional.empty();
        }
        int from = Integer.parseInt(key.group(1));
        String[] fields = new String(record.value(), UTF_8).split(" ", -1);
        if (!fields[0].equals("1") || (fields.length != 3 && fields.length != 3 + 2 * from)) {
            return Optional.empty();
        }
        try {
            Resize open = open(Uuid.fromString(fields[1]), from, Instant.parse(fields[2]));
            List<Long> ends = Arrays.stream(fields).skip(3).map(Long::valueOf).toList();
            int half = ends.size() / 2;
            return Optional.of(open.closed(ends.subList(0, half), ends.subList(half, ends.size())));
        } catch (IllegalArgumentException | DateTimeException e) {
            return Optional.empty();
        }
    }
}
