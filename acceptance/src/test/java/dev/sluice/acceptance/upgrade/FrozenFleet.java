package dev.sluice.acceptance.upgrade;

import static dev.sluice.acceptance.worker.TestQueue.get;
import static dev.sluice.acceptance.worker.TestQueue.soon;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.temporal.ChronoUnit.DAYS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.common.KafkaConnection;
import dev.sluice.common.internal.client.Clients;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/**
 * Puts the topics, records and commits of a fixture into a broker, with none of today's codecs. Kafka gives each topic
 * a new id, so the ids that records and commits hold are exchanged. Cancellations and statuses lapse with age, so the
 * date of the records becomes the day before yesterday. Every other byte stays as it was.
 */
final class FrozenFleet {
    private static final String CHECKPOINT_PREFIX = "sluice1:";
    private static final Pattern CHECKPOINT = Pattern.compile(CHECKPOINT_PREFIX + "([\\w-]+)");

    private final Admin admin;
    private final Producer<byte[], byte[]> producer;
    private final Map<Uuid, Uuid> newIds = new HashMap<>();
    private final LocalDate newDay = LocalDate.now(ZoneOffset.UTC).minusDays(2);
    private LocalDate day = newDay;

    private FrozenFleet(Admin admin, Producer<byte[], byte[]> producer) {
        this.admin = admin;
        this.producer = producer;
    }

    static void load(String fixture, KafkaConnection kafka) throws IOException {
        Clients clients = new Clients(kafka);
        try (InputStream in = FrozenFleet.class.getResourceAsStream(fixture);
                Admin admin = clients.connectAdmin();
                var producer = clients.producer("fixture", Map.of("linger.ms", 0), Map.of())) {
            var fleet = new FrozenFleet(admin, producer);
            new String(in.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> !line.isBlank() && !line.startsWith("#"))
                    .forEach(line -> fleet.apply(List.of(line.split(" "))));
        }
    }

    private void apply(List<String> line) {
        switch (line.get(0)) {
            case "day" -> day = LocalDate.parse(line.get(1));
            case "topic" -> create(line);
            case "record" -> append(line);
            case "commit" -> commit(line);
            default -> throw new AssertionError("the fixture has a line of an unknown kind: " + line);
        }
    }

    private void create(List<String> line) {
        String name = line.get(1);
        Map<String, String> settings = new HashMap<>();
        for (String setting : line.subList(4, line.size())) {
            String[] parts = setting.split("=", 2);
            settings.put(parts[0], parts[1]);
        }
        var topic = new NewTopic(name, Integer.parseInt(line.get(2)), (short) 1).configs(settings);
        newIds.put(
                Uuid.fromString(line.get(3)),
                get(admin.createTopics(List.of(topic)).topicId(name)));
        soon().until(() -> get(admin.listTopics().names()).contains(name));
    }

    private void append(List<String> line) {
        TopicPartition where = partitionOf(line);
        long timestamp = Long.parseLong(line.get(4))
                + Duration.ofDays(DAYS.between(day, newDay)).toMillis();
        var record = new ProducerRecord<>(
                where.topic(), where.partition(), timestamp, bytes(line.get(5)), bytes(line.get(6)));
        for (String header : line.subList(7, line.size())) {
            String[] parts = header.split("=", 2);
            record.headers().add(parts[0], bytes(parts[1]));
        }
        assertThat(get(producer.send(record)).offset()).as("%s", line).isEqualTo(Long.parseLong(line.get(3)));
    }

    private void commit(List<String> line) {
        var commit = new OffsetAndMetadata(
                Long.parseLong(line.get(3)),
                Optional.of(Integer.parseInt(line.get(5))).filter(epoch -> epoch >= 0),
                new String(bytes(line.get(6)), UTF_8));
        get(admin.alterConsumerGroupOffsets(line.get(4), Map.of(partitionOf(line), commit))
                .all());
    }

    private static TopicPartition partitionOf(List<String> line) {
        return new TopicPartition(line.get(1), Integer.parseInt(line.get(2)));
    }

    private byte[] bytes(String field) {
        if (field.equals("(null)")) {
            return null;
        }
        String text = field.equals("(empty)") ? "" : URLDecoder.decode(field, ISO_8859_1);
        text = text.replace(day + "T", newDay + "T");
        for (var ids : newIds.entrySet()) {
            text = text.replace(ids.getKey().toString(), ids.getValue().toString());
        }
        return CHECKPOINT
                .matcher(text)
                .replaceAll(found -> CHECKPOINT_PREFIX + withNewFingerprints(found.group(1)))
                .getBytes(ISO_8859_1);
    }

    private String withNewFingerprints(String checkpoint) {
        byte[] sealed = Base64.getUrlDecoder().decode(checkpoint);
        ByteBuffer bytes = ByteBuffer.wrap(sealed);
        int length = sealed.length - Integer.BYTES;
        assertThat(bytes.getInt(length)).as("the checksum of %s", checkpoint).isEqualTo(checksum(sealed, length));
        newIds.forEach((before, now) -> {
            for (int at = 0; at + Long.BYTES <= length; at++) {
                if (bytes.getLong(at) == fingerprint(before)) {
                    bytes.putLong(at, fingerprint(now));
                }
            }
        });
        bytes.putInt(length, checksum(sealed, length));
        return Base64.getUrlEncoder().withoutPadding().encodeToString(sealed);
    }

    private static long fingerprint(Uuid topicId) {
        return topicId.getMostSignificantBits() ^ topicId.getLeastSignificantBits();
    }

    private static int checksum(byte[] bytes, int length) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, 0, length);
        return (int) crc.getValue();
    }
}
