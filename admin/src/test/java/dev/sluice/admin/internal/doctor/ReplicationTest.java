package dev.sluice.admin.internal.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.admin.Finding;
import dev.sluice.common.Fleet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartitionInfo;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplicationTest {
    @ParameterizedTest
    @CsvSource({
        "3, 3, 2, OK, all its replicas in sync",
        "3, 2, 2, WARN, a replica out of sync",
        "3, 1, 2, FAIL, writes fail",
        "3, 0, 2, FAIL, no leader",
        "3, 3, 1, WARN, only one broker has",
        "3, 3, 3, WARN, whenever one broker is away",
        "1, 1, 1, WARN, replication factor of 1",
    })
    void judgesATopicOnThreeBrokers(int replicas, int inSync, String needed, Finding.Level level, String message) {
        List<Node> nodes =
                IntStream.range(0, 3).mapToObj(id -> new Node(id, "broker", 1)).toList();
        var partition = new TopicPartitionInfo(
                0, inSync == 0 ? null : nodes.get(0), nodes.subList(0, replicas), nodes.subList(0, inSync));
        var topic = new Facts.Topic(
                new TopicDescription("mail", false, List.of(partition)),
                new Config(List.of(new ConfigEntry("min.insync.replicas", needed))));

        List<Finding> findings = Replication.check(new Facts(Fleet.of("mail"), 3, Map.of("mail", topic)));

        assertThat(findings).extracting(Finding::level).containsExactly(level);
        assertThat(findings.get(0).message()).contains(message);
    }
}
