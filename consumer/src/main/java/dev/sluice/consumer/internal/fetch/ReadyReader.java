package dev.sluice.consumer.internal.fetch;

import dev.sluice.common.Fleet;
import dev.sluice.consumer.internal.engine.Router;
import dev.sluice.consumer.internal.schedule.Limits;
import dev.sluice.consumer.internal.schedule.Log;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/** Reads due retries and redrives: partition p of the ready topic, for as long as the worker holds p of the queue. */
final class ReadyReader extends SideReader {
    private static final long IDLE_MILLIS = 1_000;
    private static final long PAUSED_MILLIS = 10;

    private final Fleet fleet;
    private final Assignment assignment;
    private final Feed feed;
    private List<Holding> followed = List.of();

    ReadyReader(Shared shared, Fleet fleet, Router router, Limits limits, Assignment assignment) {
        this(shared, fleet, router, limits, assignment, PollBudget.within(limits));
    }

    private ReadyReader(
            Shared shared, Fleet fleet, Router router, Limits limits, Assignment assignment, PollBudget budget) {
        super(fleet.readyTopic(), shared, ClientSettings.readyReader(shared.clients(), fleet, limits, budget));
        this.fleet = fleet;
        this.assignment = assignment;
        this.feed = new Feed(shared, fleet, Log.READY, router, consumer, budget);
    }

    @Override
    void read() {
        List<Holding> holdings = assignment.holdings();
        if (!holdings.equals(followed)) {
            consumer.assign(holdings.stream()
                    .map(held -> TopicWatch.locate(fleet, Log.READY, held.partition.number()))
                    .toList());
            feed.follow(holdings);
            followed = holdings;
        }
        if (holdings.isEmpty()) {
            rest(IDLE_MILLIS);
            return;
        }
        Set<TopicPartition> refused = feed.refused(consumer.assignment());
        Feed.pauseOnly(consumer, refused);
        feed.poll(refused.isEmpty() ? IDLE_MILLIS : PAUSED_MILLIS);
    }
}
