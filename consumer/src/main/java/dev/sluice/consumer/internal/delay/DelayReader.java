package dev.sluice.consumer.internal.delay;

import static java.util.Objects.requireNonNull;

import dev.sluice.common.internal.client.Clients;
import dev.sluice.consumer.internal.fetch.Batch;
import dev.sluice.consumer.internal.fetch.BoundedConsumer;
import dev.sluice.consumer.internal.fetch.SharedReader;
import dev.sluice.consumer.internal.observe.Problems;
import dev.sluice.consumer.internal.threads.Clock;
import dev.sluice.consumer.internal.threads.Supervisor;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The one thread that runs every {@link TopicMover}, and the one consumer that reads what their ladders want.
 *
 * <p>When idle it rests between short fetches. A long fetch would cost no less, and a rung that wakes or is read again
 * would have to wait for it to return.
 */
final class DelayReader extends SharedReader {
    private static final long IDLE_MILLIS = 400;
    private static final long ACTIVE_MILLIS = 50;
    /** How long after a record it goes on looking often. */
    private static final long STAY_ACTIVE_MILLIS = 3_000;

    private static final long GLANCE_MILLIS = 5;
    private static final long FIND_TOPICS_MILLIS = 1_000;
    private static final long LEAST_MEMORY = 64 << 10;
    /** What all ladders may hold for sorting. Their moves take as much again. */
    private static final long MEMORY = Math.min(24 << 20, Runtime.getRuntime().maxMemory() / 12);

    private static final Map<String, Object> FETCHING = Map.of(
            "fetch.max.wait.ms",
            20,
            "fetch.max.bytes",
            4 << 20,
            "max.partition.fetch.bytes",
            256 << 10,
            "max.poll.records",
            1_000);

    /** One delay topic, and where the consumer is in it. */
    private static final class Followed {
        final String name;
        final TopicMover mover;
        final List<TopicPartition> rungs = new ArrayList<>();
        /** For each rung, or -1 if it is not assigned. */
        final List<Long> positions = new ArrayList<>();

        @Nullable
        Ladder ladder;

        Followed(String name, TopicMover mover) {
            this.name = name;
            this.mover = mover;
        }
    }

    private final Admin admin;
    private final Clock clock;
    private final Map<String, Followed> topics = new LinkedHashMap<>();
    private final Queue<Runnable> requests = new ConcurrentLinkedQueue<>();
    private final CompletableFuture<?> ended = new CompletableFuture<>();

    private long pollAt;
    private long activeUntil;
    private long findAt;
    private CompletableFuture<?> finding = CompletableFuture.completedFuture(null);

    DelayReader(Clients clients, Admin admin, Clock clock, Problems problems, Supervisor supervisor) {
        super(
                "delay",
                () -> BoundedConsumer.unassigned(clients, "delay", 4 << 20, FETCHING),
                clock,
                problems,
                supervisor);
        this.admin = admin;
        this.clock = clock;
    }

    /** Before the thread starts. */
    void add(String topic, TopicMover mover) {
        topics.put(topic, new Followed(topic, mover));
    }

    /** Has the thread run it. */
    void submit(Runnable request) {
        requests.add(request);
        wake();
    }

    CompletableFuture<?> ended() {
        return ended;
    }

    @Override
    protected void read() {
        for (Runnable request = requests.poll(); request != null; request = requests.poll()) {
            request.run();
        }
        shareMemory();
        findMissingTopics();

        long patience = IDLE_MILLIS;
        boolean behind = false;
        Set<TopicPartition> paused = new HashSet<>();
        // Before any mover looks at the time, so that nothing falls due unnoticed in between.
        long now = clock.instant().toEpochMilli();
        for (Followed topic : topics.values()) {
            patience = Math.min(patience, topic.mover.advance());
            Ladder ladder = follow(topic, paused, now);
            if (ladder != null) {
                behind |= ladder.isBehind(now);
                patience = Math.min(patience, ladder.wakeAt(now) - now);
            }
        }

        if (behind || clock.millis() >= pollAt) {
            List<Batch> batches = poll(paused, behind ? Math.min(patience, ACTIVE_MILLIS) : GLANCE_MILLIS);
            batches.forEach(this::take);
            activeUntil = batches.isEmpty() ? activeUntil : clock.millis() + STAY_ACTIVE_MILLIS;
            long rest = clock.millis() < activeUntil ? ACTIVE_MILLIS : IDLE_MILLIS;
            pollAt = clock.millis() + (batches.isEmpty() ? rest : 0);
        } else {
            rest(Math.min(patience, pollAt - clock.millis()));
        }
    }

    /** Someone else has moved and trimmed those tasks, or the topic was cut short or made anew. */
    @Override
    protected void outOfRange(TopicPartition partition, long offset, long start) {
        Followed topic = requireNonNull(topics.get(partition.topic()));
        topic.mover.reopen();
        forgetAll(topic);
    }

    @Override
    protected void cleanUp() {
        ended.complete(null);
        super.cleanUp();
    }

    /** Points the consumer at what the topic's ladder wants, and returns that ladder. */
    private @Nullable Ladder follow(Followed topic, Set<TopicPartition> paused, long now) {
        Ladder ladder = topic.mover.isResigning() ? null : topic.mover.ladder();
        if (!Objects.equals(ladder, topic.ladder)) {
            forgetAll(topic);
            topic.ladder = ladder;
            for (int rung = 0; ladder != null && rung < ladder.size(); rung++) {
                topic.rungs.add(new TopicPartition(topic.name, rung));
                topic.positions.add(-1L);
            }
            activeUntil = clock.millis() + STAY_ACTIVE_MILLIS;
        }
        for (int rung = 0; ladder != null && rung < topic.rungs.size(); rung++) {
            long wanted = ladder.wanted(rung, now);
            if (wanted == Ladder.NOT_NOW) {
                paused.add(topic.rungs.get(rung));
            } else if (wanted == Ladder.ASLEEP) {
                // The consumer would keep what it has fetched of a partition that is only paused.
                forget(topic.rungs.get(rung));
                topic.positions.set(rung, -1L);
            } else if (wanted != topic.positions.get(rung)) {
                seek(topic.rungs.get(rung), wanted);
                topic.positions.set(rung, wanted);
            }
        }
        return ladder;
    }

    private void forgetAll(Followed topic) {
        topic.rungs.forEach(this::forget);
        topic.rungs.clear();
        topic.positions.clear();
        topic.ladder = null;
    }

    private void take(Batch batch) {
        Followed topic = requireNonNull(topics.get(batch.from().topic()));
        if (topic.ladder != null) {
            int rung = batch.from().partition();
            List<DelayedTask> tasks =
                    batch.records().stream().map(topic.mover.records()::read).toList();
            long from = topic.positions.set(rung, batch.end());
            topic.ladder.read(rung, from, tasks, batch.end(), clock.instant().toEpochMilli());
        }
    }

    private void shareMemory() {
        long busy = topics.values().stream()
                .filter(topic -> topic.ladder != null && topic.ladder.holdsTasks())
                .count();
        long share = Math.max(LEAST_MEMORY, MEMORY / Math.max(1, busy));
        for (Followed topic : topics.values()) {
            if (topic.ladder != null) {
                topic.ladder.limitTo(share);
            }
        }
    }

    /** One request for all the delay topics that no publisher has made yet. */
    private void findMissingTopics() {
        if (clock.millis() < findAt || !finding.isDone()) {
            return;
        }
        findAt = clock.millis() + FIND_TOPICS_MILLIS;
        List<String> missing = topics.values().stream()
                .filter(topic -> topic.mover.isMissing())
                .map(topic -> topic.name)
                .toList();
        if (!missing.isEmpty()) {
            finding = CompletableFuture.allOf(admin.describeTopics(missing).topicNameValues().values().stream()
                    .map(answer -> answer.toCompletionStage()
                            .thenAccept(made -> submit(requireNonNull(topics.get(made.name())).mover::reopen))
                            .toCompletableFuture())
                    .toArray(CompletableFuture<?>[]::new));
        }
    }
}
