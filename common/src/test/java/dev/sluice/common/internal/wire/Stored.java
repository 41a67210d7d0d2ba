package dev.sluice.common.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;

/** Records as a consumer gets them, and headers as lines of {@code name=value}. */
final class Stored {
    static final Instant PUBLISHED = Instant.parse("2026-03-01T12:00:00.250Z");

    private Stored() {}

    static ConsumerRecord<byte[], byte[]> record(String topic, List<Header> headers) {
        return new ConsumerRecord<>(
                topic,
                3,
                42,
                PUBLISHED.toEpochMilli(),
                TimestampType.CREATE_TIME,
                -1,
                -1,
                null,
                null,
                new RecordHeaders(headers),
                Optional.empty());
    }

    static List<Header> headers(List<String> lines) {
        return lines.stream()
                .map(line -> line.split("=", 2))
                .map(parts -> TaskHeaders.of(parts[0], parts[1]))
                .toList();
    }

    static List<String> lines(List<Header> headers) {
        return headers.stream()
                .map(header -> header.key() + "=" + new String(header.value(), UTF_8))
                .toList();
    }
}
