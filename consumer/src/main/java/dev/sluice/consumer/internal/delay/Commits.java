package dev.sluice.consumer.internal.delay;

import dev.sluice.common.internal.wire.RungProgress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * What a delay group stores.
 *
 * @param claim kept with the last rung: the group of the fleet that moves the tasks, and a number that changes while
 *     it is busy. Empty if no fleet has said so
 */
record Commits(List<RungProgress> rungs, String claim) {

    static Commits parse(List<TopicPartition> partitions, Map<TopicPartition, OffsetAndMetadata> offsets) {
        List<RungProgress> rungs = new ArrayList<>();
        String metadata = "";
        for (TopicPartition partition : partitions) {
            OffsetAndMetadata commit = offsets.get(partition);
            metadata = commit == null ? "" : commit.metadata();
            rungs.add(commit == null ? RungProgress.at(0) : RungProgress.parse(commit.offset(), metadata));
        }
        int end = metadata.indexOf(RungProgress.END);
        return new Commits(rungs, end < 0 ? "" : metadata.substring(end + 1));
    }

    boolean isEmpty() {
        return claim.isEmpty() && rungs.stream().allMatch(RungProgress.at(0)::equals);
    }

    boolean isBeyond(List<RungProgress> progress) {
        return IntStream.range(0, rungs.size())
                .anyMatch(rung -> rungs.get(rung).read() > progress.get(rung).read());
    }

    boolean isClaimedBy(String group) {
        return claim.startsWith(group + " ");
    }

    Commits claimedBy(String group, long number) {
        return new Commits(rungs, group + " " + number);
    }

    /** The claim, and the rungs whose progress is not as in {@code stored}, which may be an empty list. */
    Map<TopicPartition, OffsetAndMetadata> offsets(String topic, List<RungProgress> stored) {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        for (int number = 0; number < rungs.size(); number++) {
            RungProgress rung = rungs.get(number);
            boolean last = number == rungs.size() - 1;
            if (last || stored.isEmpty() || !rung.equals(stored.get(number))) {
                String metadata = rung.format() + (last ? RungProgress.END + claim : "");
                offsets.put(new TopicPartition(topic, number), new OffsetAndMetadata(rung.offset(), metadata));
            }
        }
        return offsets;
    }
}
