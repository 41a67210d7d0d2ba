package dev.sluice.consumer.internal.fetch;

import static dev.sluice.common.internal.client.Clients.await;

import dev.sluice.common.SluiceException;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes what a fleet has committed from its ready topic, which has no retention and no other reader. */
final class Trimmer {
    static final long EVERY_MILLIS = 60_000;

    private static final Logger LOG = LoggerFactory.getLogger(Trimmer.class);

    private Trimmer() {}

    static void trim(Admin admin, String group, String topic) {
        try {
            Map<TopicPartition, RecordsToDelete> finished = new HashMap<>();
            await("read offsets", admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata())
                    .forEach((partition, commit) -> {
                        if (commit != null && partition.topic().equals(topic)) {
                            finished.put(partition, RecordsToDelete.beforeOffset(commit.offset()));
                        }
                    });
            await(
                    "delete finished records of " + topic,
                    admin.deleteRecords(finished).all());
        } catch (SluiceException e) {
            LOG.debug("{}", e.getMessage());
        }
    }
}
