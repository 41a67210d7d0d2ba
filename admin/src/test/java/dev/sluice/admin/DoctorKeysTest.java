package dev.sluice.admin;

import static dev.sluice.admin.FleetFixture.PARTITIONS;
import static dev.sluice.admin.FleetFixture.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.admin.Finding.Level;
import dev.sluice.common.KafkaConnection;
import dev.sluice.testkit.KafkaExtension;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(KafkaExtension.class)
class DoctorKeysTest {
    @AutoClose
    private final FleetFixture on;

    DoctorKeysTest(KafkaConnection kafka) {
        on = new FleetFixture(kafka);
    }

    @Test
    void keysThatJavaAndLibrdkafkaBothPublishAreFoundWithTheSetting() {
        publish(key -> null);
        publish(DoctorKeysTest::librdkafka);

        assertThat(findings()).singleElement().satisfies(finding -> {
            assertThat(finding.level()).isEqualTo(Level.WARN);
            assertThat(finding.message())
                    .contains("of 100 keys in a sample of 200", "such as \"user-", "CRC-32")
                    .doesNotContain("added");
            assertThat(finding.fix()).contains("partitioner=murmur2_random");
        });
    }

    @Test
    void oneHashAloneIsSoundWhicheverItIs() {
        publish(DoctorKeysTest::librdkafka);
        publish(DoctorKeysTest::librdkafka);

        assertThat(findings()).extracting(Finding::level).containsExactly(Level.OK);
    }

    @Test
    void aPublisherThatIgnoresKeysIsNotTakenForAnotherHash() {
        IntStream.range(0, PARTITIONS).forEach(partition -> publish(key -> partition));

        assertThat(findings()).singleElement().satisfies(finding -> {
            assertThat(finding.message()).contains("100 of 100 keys", "ignores keys");
            assertThat(finding.fix()).contains("partitioner.class");
        });
    }

    @Test
    void addedPartitionsAreNamedAndNoPublisherIsBlamed() throws Exception {
        publish(key -> null);
        on.kafka
                .createPartitions(Map.of(on.fleet.queue(), NewPartitions.increaseTo(8)))
                .all()
                .get();
        await().atMost(Duration.ofMinutes(1))
                .until(() -> on.topics
                                .describe(on.fleet.queue())
                                .orElseThrow()
                                .partitions()
                                .size()
                        == 8);
        on.topics.awaitLeaders(on.topics.describe(on.fleet.queue()).orElseThrow());
        publish(key -> Utils.toPositive(Utils.murmur2(key)) % 8);

        assertThat(findings()).singleElement().satisfies(finding -> {
            assertThat(finding.message()).contains("partitions were added, from 3 to 8");
            assertThat(finding.fix()).contains("no setting is wrong");
        });
    }

    @Test
    void onlyTheLatestTasksAreRead() {
        on.fill(on.fleet.queue(), 0, 1, FleetFixture.PUBLISHED);
        on.fill(on.fleet.queue(), 1, 1, FleetFixture.PUBLISHED);
        on.write(IntStream.range(0, 5_000)
                .mapToObj(n -> new ProducerRecord<>(on.fleet.queue(), 0, bytes("later"), bytes("v")))
                .toList());

        assertThat(findings())
                .extracting(Finding::message)
                .containsExactly("no key is split over partitions in a sample of 4001 recent tasks");
    }

    private static int librdkafka(byte[] key) {
        CRC32 crc = new CRC32();
        crc.update(key);
        return (int) (crc.getValue() % PARTITIONS);
    }

    private void publish(Function<byte[], Integer> partition) {
        on.write(IntStream.range(0, 100)
                .mapToObj(n -> bytes("user-" + n))
                .map(key -> new ProducerRecord<>(on.fleet.queue(), partition.apply(key), key, bytes("v")))
                .toList());
    }

    private List<Finding> findings() {
        return on.admin.diagnose(on.fleet).stream()
                .filter(finding -> finding.check().equals("keys"))
                .toList();
    }
}
