package dev.sluice.admin.internal.resize;

import dev.sluice.admin.NotFoundException;
import dev.sluice.common.Fleet;
import dev.sluice.common.internal.topics.Topics;
import dev.sluice.common.internal.wire.Resize;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.TopicDescription;

/** Adds partitions to a queue. Every step can be taken again, so a resize that was cut short is finished by the next. */
public final class Resizer {
    private static final int COUNTS_NAMED = 3;

    private final Topics topics;
    private final Supplier<List<Fleet>> fleets;

    /** {@code fleets} lists those of all queues. */
    public Resizer(Topics topics, Supplier<List<Fleet>> fleets) {
        this.topics = topics;
        this.fleets = fleets;
    }

    /** Returns how many partitions the queue had. */
    public int resize(String queue, int partitions) {
        Fleet first = Fleet.of(queue);
        TopicDescription before = topics.describe(queue).orElseThrow(() -> NotFoundException.queue(first));
        int from = before.partitions().size();
        check(queue, from, partitions);
        // A fleet that has missed an earlier resize must note that one first.
        growFleets(queue);
        if (partitions > from) {
            // A fleet that is made later learns of it here, even if there is no default fleet.
            topics.ensureState(first);
            topics.resizes().write(first, Resize.open(before.topicId(), from, Instant.now()));
            topics.awaitLeaders(topics.grow(queue, partitions));
            growFleets(queue);
        }
        return from;
    }

    private void growFleets(String queue) {
        List<Fleet> withTopics = fleets.get().stream()
                .filter(fleet -> fleet.queue().equals(queue))
                .filter(fleet -> topics.describe(fleet.readyTopic()).isPresent())
                .toList();
        topics.ensureFleets(withTopics, Topics.DEFAULT_PARTITIONS).all();
    }

    private static void check(String queue, int from, int to) {
        if (to == from) {
            return;
        }
        String problem;
        if (to < from) {
            problem = "Kafka cannot take partitions away";
        } else if (to > Topics.MAX_PARTITIONS) {
            problem = "the limit is " + Topics.MAX_PARTITIONS;
        } else if (to % from != 0) {
            problem = "only a whole multiple keeps key order";
        } else {
            return;
        }
        int most = Topics.MAX_PARTITIONS / from;
        int nearest = Math.max(2, Math.min(to / from, most - COUNTS_NAMED + 1));
        String counts = IntStream.range(nearest, Math.min(nearest + COUNTS_NAMED, most + 1))
                .mapToObj(multiple -> Integer.toString(multiple * from))
                .collect(Collectors.joining(", "));
        throw new IllegalArgumentException(
                "cannot resize queue " + queue + " from " + from + " to " + to + " partitions: " + problem
                        + (counts.isEmpty()
                                ? "; it cannot grow any more"
                                : "; choose a multiple of " + from + ", such as " + counts));
    }
}
