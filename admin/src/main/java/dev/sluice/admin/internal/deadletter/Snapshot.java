package dev.sluice.admin.internal.deadletter;

import dev.sluice.common.internal.log.LogReader;
import dev.sluice.common.internal.log.LogReader.Span;
import dev.sluice.common.internal.topics.Topics;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/** What a dead-letter topic held at one moment, with a span for each partition in order. */
record Snapshot(Uuid topicId, List<Span> spans) {

    static Snapshot take(Topics topics, TopicDescription topic) {
        List<TopicPartition> partitions = Topics.partitionsOf(topic);
        Map<TopicPartition, Long> starts = topics.startOffsets(partitions);
        Map<TopicPartition, Long> ends = topics.endOffsets(partitions);
        return new Snapshot(
                topic.topicId(),
                partitions.stream()
                        .map(p -> new Span(p.partition(), starts.getOrDefault(p, 0L), ends.getOrDefault(p, 0L)))
                        .toList());
    }

    boolean isEmpty() {
        return spans.stream().allMatch(span -> span.from() >= span.to());
    }

    /** Without what an open transaction hides from the reader. */
    Snapshot stable(LogReader reader) {
        Map<Integer, Long> ends =
                reader.stableEnds(spans.stream().map(Span::partition).toList());
        return new Snapshot(
                topicId,
                spans.stream()
                        .map(s -> new Span(
                                s.partition(), s.from(), Math.min(s.to(), ends.getOrDefault(s.partition(), 0L))))
                        .toList());
    }
}
