package dev.sluice.consumer.internal.delay;

import dev.sluice.common.internal.wire.RungProgress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/**
 * What a delay group stores. Kafka files a commit under a topic's name, so one that is under way while the topic is
 * made again lands on the new one. Each therefore names the id of the topic that it is about.
 *
 * @param claim kept with the last rung: the group of the fleet that moves the tasks, and a number that changes while
 *     it is busy. Empty if no fleet has said so
 */
record Commits(List<RungProgress> rungs, String claim) {

    /** Stands for a commit about another topic. As it lies beyond any log, the rung is read from its start. */
    private static final RungProgress OF_ANOTHER_TOPIC = RungProgress.at(Long.MAX_VALUE);

    private static final String SEPARATOR = String.valueOf(RungProgress.END);

    static Commits parse(
            Uuid topicId, List<TopicPartition> partitions, Map<TopicPartition, OffsetAndMetadata> offsets) {
        List<RungProgress> rungs = new ArrayList<>();
        String claim = "";
        for (TopicPartition partition : partitions) {
            OffsetAndMetadata commit = offsets.get(partition);
            String[] parts = (commit == null ? "" : commit.metadata()).split(SEPARATOR, 3);
            if (parts.length == 3 && !parts[1].equals(topicId.toString())) {
                rungs.add(OF_ANOTHER_TOPIC);
                claim = "";
            } else {
                rungs.add(commit == null ? RungProgress.at(0) : RungProgress.parse(commit.offset(), parts[0]));
                claim = parts.length == 3 ? parts[2] : "";
            }
        }
        return new Commits(rungs, claim);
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
    Map<TopicPartition, OffsetAndMetadata> offsets(String topic, Uuid topicId, List<RungProgress> stored) {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        for (int number = 0; number < rungs.size(); number++) {
            RungProgress rung = rungs.get(number);
            boolean last = number == rungs.size() - 1;
            if (last || stored.isEmpty() || !rung.equals(stored.get(number))) {
                String metadata = String.join(SEPARATOR, rung.format(), topicId.toString(), last ? claim : "");
                offsets.put(new TopicPartition(topic, number), new OffsetAndMetadata(rung.offset(), metadata));
            }
        }
        return offsets;
    }
}
