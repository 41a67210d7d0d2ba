package dev.sluice.consumer.internal.commit;

import dev.sluice.common.Fleet;
import dev.sluice.common.internal.checkpoint.Checkpoint;
import dev.sluice.consumer.internal.schedule.Log;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * One partition's part of a commit.
 *
 * @param version of the partition, as the note describes it
 * @param note the commit's metadata
 */
record PendingCommit(OwnedPartition partition, long version, Checkpoint.Summary summary, String note) {
    static Map<TopicPartition, OffsetAndMetadata> offsetsOf(Fleet fleet, List<PendingCommit> commits) {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        for (PendingCommit commit : commits) {
            int number = commit.partition.number();
            offsets.put(
                    TopicIds.locate(fleet, Log.QUEUE, number),
                    new OffsetAndMetadata(commit.summary.queue().base(), commit.note));
            offsets.put(
                    TopicIds.locate(fleet, Log.READY, number),
                    new OffsetAndMetadata(commit.summary.ready().base()));
        }
        return offsets;
    }
}
