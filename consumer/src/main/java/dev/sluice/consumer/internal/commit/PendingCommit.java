package dev.sluice.consumer.internal.commit;

import dev.sluice.common.Fleet;
import dev.sluice.common.internal.checkpoint.Checkpoint;
import dev.sluice.consumer.internal.schedule.Log;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * One partition's part of a commit.
 *
 * @param version of the partition, as the note describes it
 * @param note the commit's metadata
 * @param handovers those that the checkpoint names
 */
record PendingCommit(
        OwnedPartition partition, long version, Checkpoint.Summary summary, String note, Set<Long> handovers) {
    /** About what a broker stores beside the note, for both logs and with the longest names. */
    private static final int OVERHEAD_BYTES = 1_200;

    int bytes() {
        return note.length() + OVERHEAD_BYTES;
    }

    /** A broker stores each request as one batch of records, and refuses one that is too large. */
    static List<List<PendingCommit>> split(List<PendingCommit> commits, int requestBytes) {
        List<List<PendingCommit>> requests = new ArrayList<>();
        long bytes = Long.MAX_VALUE / 2;
        for (PendingCommit commit : commits) {
            int size = commit.bytes();
            if (bytes + size > requestBytes) {
                requests.add(new ArrayList<>());
                bytes = 0;
            }
            requests.get(requests.size() - 1).add(commit);
            bytes += size;
        }
        return requests;
    }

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
