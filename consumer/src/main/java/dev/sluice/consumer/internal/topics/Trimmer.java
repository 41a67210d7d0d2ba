package dev.sluice.consumer.internal.topics;

import dev.sluice.common.Fleet;
import dev.sluice.common.internal.client.KafkaErrors;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes what fleets have committed from their ready topics, which have no retention and no other reader. */
final class Trimmer {
    private static final Logger LOG = LoggerFactory.getLogger(Trimmer.class);

    private Trimmer() {}

    /** Does not wait. What fails is left for the next time. */
    static void trim(Admin admin, List<Fleet> fleets) {
        for (Fleet fleet : fleets) {
            var unused = admin.listConsumerGroupOffsets(fleet.group())
                    .partitionsToOffsetAndMetadata()
                    .toCompletionStage()
                    .thenCompose(commits -> admin.deleteRecords(finished(commits, fleet.readyTopic()))
                            .all()
                            .toCompletionStage())
                    .exceptionally(error -> {
                        LOG.debug(
                                "cannot delete finished records of {}: {}",
                                fleet.readyTopic(),
                                KafkaErrors.describe(error));
                        return null;
                    });
        }
    }

    private static Map<TopicPartition, RecordsToDelete> finished(
            Map<TopicPartition, OffsetAndMetadata> commits, String topic) {
        Map<TopicPartition, RecordsToDelete> finished = new HashMap<>();
        commits.forEach((partition, commit) -> {
            if (commit != null && commit.offset() > 0 && partition.topic().equals(topic)) {
                finished.put(partition, RecordsToDelete.beforeOffset(commit.offset()));
            }
        });
        return finished;
    }
}
