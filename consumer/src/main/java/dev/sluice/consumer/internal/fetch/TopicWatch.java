package dev.sluice.consumer.internal.fetch;

import dev.sluice.common.Fleet;
import dev.sluice.common.SluiceException;
import dev.sluice.common.internal.checkpoint.CheckpointCodec;
import dev.sluice.common.internal.topics.Topics;
import dev.sluice.consumer.internal.control.Controls;
import dev.sluice.consumer.internal.observe.Problems;
import dev.sluice.consumer.internal.schedule.Log;
import dev.sluice.consumer.internal.threads.Service;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;

/** Keeps an eye on a fleet's topics: which they are, where they end, and that they exist. */
final class TopicWatch extends Service {
    private static final long LOOK_MILLIS = 3_000;

    /** Fingerprints of the topics' ids, as of a look that began at {@code at}. */
    record Identity(long queue, long ready, long at) {
        long of(Log log) {
            return log == Log.QUEUE ? queue : ready;
        }
    }

    private final Shared shared;
    private final Fleet fleet;
    private final Topics topics;
    private final Controls controls;
    private final Supplier<List<Integer>> owned;
    private final Problems.Source problem;

    private volatile Identity identity = new Identity(0, 0, Long.MIN_VALUE);
    private volatile Map<TopicPartition, Long> ends = Map.of();
    private volatile boolean repairWanted;
    private volatile double retentionSeconds = Double.NaN;
    private boolean askedForRetention;
    private long upkeepAt;

    TopicWatch(Shared shared, Fleet fleet, Supplier<List<Integer>> owned, Controls controls) {
        super("sluice-watch-" + fleet.queue(), shared.supervisor());
        this.shared = shared;
        this.fleet = fleet;
        this.topics = shared.topics();
        this.owned = owned;
        this.controls = controls;
        this.problem = shared.problems().source(Problems.Kind.TOPICS);
        this.upkeepAt = shared.clock().millis() + Trimmer.EVERY_MILLIS;
    }

    static TopicPartition locate(Fleet fleet, Log log, int partition) {
        return new TopicPartition(log == Log.QUEUE ? fleet.queue() : fleet.readyTopic(), partition);
    }

    Identity identity() {
        return identity;
    }

    /** As of a few seconds ago, or 0. */
    long end(Log log, int partition) {
        return ends.getOrDefault(locate(fleet, log, partition), 0L);
    }

    /** Infinite if the queue keeps its records, and NaN if that is not known. */
    double retentionSeconds() {
        return retentionSeconds;
    }

    void askForRepair() {
        repairWanted = true;
    }

    /** Asks the brokers now, from any thread, and gives the ready topic any partition that it lacks. */
    Identity look() {
        long at = shared.clock().millis();
        // A queue that was deleted on purpose stays deleted.
        TopicDescription queue = topics.describe(fleet.queue()).orElseThrow(() -> missing(fleet.queue()));
        topics.describeAll(List.of(fleet.queue(), Fleet.of(fleet.queue()).delayTopic()))
                .values()
                .values()
                .forEach(topic -> topic.ifPresent(controls::noteTopic));
        TopicDescription ready = topics.describe(fleet.readyTopic())
                .filter(topic -> topic.partitions().size() >= queue.partitions().size())
                .or(() -> {
                    topics.ensureFleet(fleet, queue.partitions().size());
                    return topics.describe(fleet.readyTopic());
                })
                .orElseThrow(() -> missing(fleet.readyTopic()));
        return new Identity(
                CheckpointCodec.fingerprint(queue.topicId()), CheckpointCodec.fingerprint(ready.topicId()), at);
    }

    @Override
    protected void step() {
        rest(LOOK_MILLIS);
        if (isStopped()) {
            return;
        }
        try {
            identity = look();
            boolean upkeep = shared.clock().millis() >= upkeepAt;
            if (upkeep || repairWanted) {
                repairWanted = false;
                topics.ensureFleet(fleet, Topics.DEFAULT_PARTITIONS);
            }
            List<Integer> numbers = owned.get();
            List<TopicPartition> logs = new ArrayList<>();
            for (Log log : Log.values()) {
                numbers.forEach(number -> logs.add(locate(fleet, log, number)));
            }
            ends = topics.endOffsets(logs);
            if (upkeep || !askedForRetention) {
                retentionSeconds = readRetention();
                askedForRetention = true;
            }
            problem.clear();
            if (upkeep) {
                upkeepAt = shared.clock().millis() + Trimmer.EVERY_MILLIS;
                if (numbers.contains(0)) {
                    Trimmer.trim(shared.admin(), fleet.group(), fleet.readyTopic());
                }
            }
        } catch (SluiceException e) {
            if (!isStopped()) {
                problem.report(String.valueOf(e.getMessage()));
            }
        }
    }

    private double readRetention() {
        return topics.settingsOf(fleet.queue())
                .map(settings -> settings.get("retention.ms"))
                .map(entry -> Long.parseLong(entry.value()))
                .map(millis -> millis < 0 ? Double.POSITIVE_INFINITY : millis / 1000.0)
                .orElse(Double.NaN);
    }

    private static SluiceException missing(String topic) {
        return new SluiceException("topic " + topic + " no longer exists; \"sluice create\" makes it again");
    }
}
