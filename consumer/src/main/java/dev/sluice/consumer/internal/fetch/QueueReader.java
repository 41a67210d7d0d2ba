package dev.sluice.consumer.internal.fetch;

import dev.sluice.common.Fleet;
import dev.sluice.consumer.CancelReason;
import dev.sluice.consumer.Health;
import dev.sluice.consumer.internal.delay.DelayMover;
import dev.sluice.consumer.internal.engine.Router;
import dev.sluice.consumer.internal.observe.LoopTimer;
import dev.sluice.consumer.internal.schedule.Job;
import dev.sluice.consumer.internal.schedule.Limits;
import dev.sluice.consumer.internal.schedule.Log;
import dev.sluice.consumer.internal.schedule.Partition;
import dev.sluice.consumer.internal.schedule.QueueState;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The member of a queue's group: polls, pauses, commits and hands partitions over. It is woken by unparking and never
 * by {@code wakeup()}, which could abort a commit inside a rebalance callback.
 */
final class QueueReader extends Reader implements ConsumerRebalanceListener {
    static final Duration LAST_COMMIT = Duration.ofSeconds(5);

    /** With a short drain time, a rebalance may still have to wait out a killed member. */
    private static final long SESSION_SLACK_MILLIS = 5_000;

    private static final long LONGEST_POLL_MILLIS = 100;
    private static final long IDLE_POLL_MILLIS = 250;
    private static final long IDLE_AFTER_MILLIS = 2_000;
    private static final long SHORT_WAIT_MILLIS = 5;
    private static final long WITH_PLENTY_MILLIS = 50;

    private static final Logger LOG = LoggerFactory.getLogger(QueueReader.class);

    private final Fleet fleet;
    private final QueueState queue;
    private final Member member;
    private final Consumer<byte[], byte[]> consumer;
    private final Assignment assignment;
    private final Committer committer;
    private final Bookmarks bookmarks;
    private final Feed feed;
    private final Runnable onHoldingsChange;

    private final LoopTimer loop = new LoopTimer();

    private List<Holding> followed = List.of();
    private Set<TopicPartition> assigned = Set.of();
    private long readAt;
    private @Nullable DelayMover delays;
    private @Nullable Drain lastDrain;
    private long drainedAt = Long.MAX_VALUE;
    private long releaseAt;
    private boolean drained;

    private Set<TopicPartition> paused = Set.of();
    private volatile boolean joined;
    /** When running tasks are cancelled, once the worker is stopping. */
    private volatile long drainEndsAt = Long.MAX_VALUE;

    QueueReader(
            Shared shared,
            Fleet fleet,
            Router router,
            Limits limits,
            QueueState queue,
            Assignment assignment,
            Outbox state,
            Runnable onHoldingsChange) {
        super("read", fleet.queue(), shared);
        this.fleet = fleet;
        PollBudget budget = PollBudget.within(limits);
        this.queue = queue;
        this.member = ClientSettings.queueReader(shared.clients(), fleet, limits, budget);
        this.consumer = member.consumer();
        this.assignment = assignment;
        this.committer = new Committer(shared, fleet, queue, consumer, state);
        this.bookmarks = new Bookmarks(shared.clock(), state);
        this.feed = new Feed(shared, fleet, Log.QUEUE, router, consumer, budget);
        this.onHoldingsChange = onHoldingsChange;
    }

    void subscribe(DelayMover delays) {
        this.delays = delays;
        member.subscribe(fleet.queue(), this);
    }

    /** Stops intake now. The thread ends once it has drained and committed. */
    void drain() {
        drainEndsAt = shared.clock().millis() + shared.drainTimeout().toMillis();
        Drain.close(shared, assignment.holdings());
        wake();
    }

    /** For its metrics only. */
    Consumer<?, ?> consumer() {
        return consumer;
    }

    boolean hasJoined() {
        return joined;
    }

    Health.PollLoop pollLoop() {
        return loop.read();
    }

    @Override
    void failed() {
        member.doubt();
    }

    @Override
    void read() {
        long began = shared.clock().nanos();
        member.replaceIfSpent();
        if (drainEndsAt == Long.MAX_VALUE) {
            assignment.advance();
        } else if (finishDraining()) {
            stop();
            return;
        }
        follow();
        committer.commitIfDue(followed, false);
        bookmarks.keepIfDue(followed);

        Set<TopicPartition> refused = feed.refused(assigned);
        if (!paused.containsAll(refused)) {
            refused = awaitRoom();
        }
        if (!refused.equals(paused)) {
            Feed.pauseOnly(consumer, refused);
            paused = refused;
        }

        long wait = patience(refused);
        // With everything paused, poll() could not be cut short when room is made, but a rest can.
        boolean allPaused = !refused.isEmpty() && refused.size() == assigned.size();
        if (feed.poll(allPaused ? 0 : wait)) {
            readAt = shared.clock().millis();
        } else if (allPaused) {
            rest(wait);
        }
        loop.round(shared.clock().nanos() - began, wait);
    }

    /** Pausing for a moment only costs a fetch, so it first waits for room. Returns what is refused after that. */
    private Set<TopicPartition> awaitRoom() {
        boolean plenty = !committer.isPressed() && shared.engine().inspect(core -> queue.hasPlenty());
        long pauseAt = shared.clock().millis() + (plenty ? WITH_PLENTY_MILLIS : SHORT_WAIT_MILLIS);
        Set<TopicPartition> refused;
        do {
            rest(SHORT_WAIT_MILLIS);
            refused = feed.refused(assigned);
        } while (!paused.containsAll(refused) && shared.clock().millis() < pauseAt);
        return refused;
    }

    /** How long nothing else needs this thread. */
    private long patience(Set<TopicPartition> refused) {
        if (committer.isPressed()) {
            return 1;
        }
        if (assignment.isRestoring() || lastDrain != null) {
            return SHORT_WAIT_MILLIS;
        }
        long sinceRead = shared.clock().millis() - readAt;
        if (refused.isEmpty()) {
            return sinceRead > IDLE_AFTER_MILLIS && !assigned.isEmpty() ? IDLE_POLL_MILLIS : LONGEST_POLL_MILLIS;
        }
        // The longer a partition has been full, the slower its tasks are, and the less a late resume matters.
        return Math.max(1, Math.min(LONGEST_POLL_MILLIS / 2, sinceRead / 4));
    }

    /** It goes on polling meanwhile: a rebalance may have to end before a commit is accepted. */
    private boolean finishDraining() {
        if (lastDrain == null) {
            lastDrain = new Drain(shared, assignment.holdings(), CancelReason.SHUTDOWN, drainEndsAt);
        }
        long now = shared.clock().millis();
        if (!lastDrain.isOver() || now < releaseAt) {
            return false;
        }
        drainedAt = Math.min(drainedAt, now);
        // A handler that will not stop may be what is ending the process, as with System.exit, so that is a crash.
        Set<Partition> busy = shared.engine()
                .inspect(core -> core.running().stream().map(Job::partition).collect(Collectors.toSet()));
        boolean released =
                committer.release(assignment.holdings(), holding -> !busy.contains(holding.partition), LAST_COMMIT);
        // A rebalance can be waiting for another member to drain, which takes no longer than this one may.
        long patientUntil =
                committer.isRebalancing() ? drainEndsAt + Drain.GRACE_MILLIS + SESSION_SLACK_MILLIS : drainedAt;
        if (!released && shared.clock().millis() < patientUntil + LAST_COMMIT.toMillis()) {
            releaseAt = shared.clock().millis() + LONGEST_POLL_MILLIS;
            return false;
        }
        drained = true;
        if (released) {
            bookmarks.keepAndWait(assignment.holdings());
        }
        letGo(numbersOf(assigned), released, CancelReason.SHUTDOWN);
        LOG.info("stopped serving queue {}", fleet.queue());
        return true;
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
        // Any position will do until the real one is restored, but the consumer must have one.
        consumer.pause(partitions);
        partitions.forEach(partition -> consumer.seek(partition, 0));
        assignment.claim(numbersOf(partitions));
        assigned = consumer.assignment();
        paused = consumer.paused();
        joined = true;
        if (delays != null && numbersOf(partitions).contains(0)) {
            delays.lead(fleet);
        }
        if (!partitions.isEmpty()) {
            LOG.info("took partitions {} of queue {}", numbersOf(partitions), fleet.queue());
        }
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        if (isStopped()) {
            return;
        }
        Set<Integer> numbers = numbersOf(partitions);
        List<Holding> leaving = followed.stream()
                .filter(holding -> numbers.contains(holding.partition.number()))
                .toList();
        boolean released = false;
        try {
            long patience = Math.min(shared.drainTimeout().toMillis(), ClientSettings.callbackMillis(shared.clients()));
            Drain drain = new Drain(
                    shared,
                    leaving,
                    CancelReason.REVOKED,
                    Math.min(drainEndsAt, shared.clock().millis() + patience));
            while (!drain.isOver() && !isStopped()) {
                committer.commitIfDue(followed, true);
                rest(2);
            }
            released = committer.release(leaving, holding -> true, LAST_COMMIT);
        } finally {
            letGo(numbers, released, CancelReason.REVOKED);
        }
        LOG.info("gave up partitions {} of queue {}", numbers, fleet.queue());
    }

    @Override
    public void onPartitionsLost(Collection<TopicPartition> partitions) {
        if (!isStopped()) {
            LOG.warn(
                    "lost partitions {} of queue {}: the group stopped waiting for this worker",
                    numbersOf(partitions),
                    fleet.queue());
            joined = false;
            letGo(numbersOf(partitions), true, CancelReason.REVOKED);
        }
    }

    @Override
    protected void cleanUp() {
        assignment.close();
        if (!drained) {
            // Leaving the group hands the keys to another worker, so what runs here must stop first.
            shared.engine()
                    .canceller()
                    .cancelAndAwait(partition -> partition.queue().equals(queue), Drain.GRACE_MILLIS);
        }
        consumer.close(CloseOptions.timeout(Duration.ofSeconds(2)));
    }

    private void letGo(Set<Integer> numbers, boolean quietly, CancelReason reason) {
        if (!quietly) {
            LOG.warn(
                    "cannot commit partitions {} of queue {} ({}); tasks finished since the last commit will run again",
                    numbers,
                    fleet.queue(),
                    committer.lastError());
        }
        assignment.drop(numbers, reason);
        if (delays != null && numbers.contains(0)) {
            delays.resign(fleet)
                    .completeOnTimeout(null, LAST_COMMIT.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
        }
        assigned = assigned.stream()
                .filter(where -> !numbers.contains(where.partition()))
                .collect(Collectors.toSet());
        paused = paused.stream().filter(assigned::contains).collect(Collectors.toSet());
        follow();
    }

    private void follow() {
        List<Holding> holdings = assignment.holdings();
        if (!holdings.equals(followed)) {
            feed.follow(holdings);
            followed = holdings;
            onHoldingsChange.run();
        }
    }

    private static Set<Integer> numbersOf(Collection<TopicPartition> partitions) {
        return partitions.stream().map(TopicPartition::partition).collect(Collectors.toCollection(TreeSet::new));
    }
}
