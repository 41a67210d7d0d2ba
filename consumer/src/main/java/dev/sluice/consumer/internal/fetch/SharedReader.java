package dev.sluice.consumer.internal.fetch;

import static java.util.Objects.requireNonNull;

import dev.sluice.common.SluiceException;
import dev.sluice.consumer.internal.observe.Problems;
import dev.sluice.consumer.internal.threads.Clock;
import dev.sluice.consumer.internal.threads.Service;
import dev.sluice.consumer.internal.threads.Supervisor;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;

/**
 * One thread and one consumer, outside any group, that read topics of all a worker's queues. A topic that fails is
 * reported and set aside for a moment, so that it holds up no other. Only {@link #wake} is for other threads.
 */
public abstract class SharedReader extends Service {
    private static final long ASIDE_MILLIS = 2_000;

    private final Clock clock;
    private final Problems problems;
    private final Supplier<BoundedConsumer> factory;
    private final ReadErrors errors;
    private final Map<String, ReadErrors> topicErrors = new HashMap<>();
    /** When each topic that has failed is tried again. */
    private final Map<String, Long> setAside = new HashMap<>();
    /** The next offset of everything that is followed. */
    private final Map<TopicPartition, Long> positions = new HashMap<>();

    private Set<TopicPartition> assigned = Set.of();
    private boolean reassign;
    private volatile @Nullable BoundedConsumer consumer;

    /** The consumer is made when it is first needed. */
    protected SharedReader(
            String role, Supplier<BoundedConsumer> factory, Clock clock, Problems problems, Supervisor supervisor) {
        super("sluice-" + role, supervisor);
        this.factory = factory;
        this.clock = clock;
        this.problems = problems;
        this.errors = new ReadErrors("the " + role + " records", clock, problems);
    }

    /** One round, which ends in {@link #poll} or a rest. Kafka's errors may escape it. */
    protected abstract void read();

    /** The log does not have this offset, and begins at {@code start}. Seek or {@link #forget} the partition. */
    protected abstract void outOfRange(TopicPartition partition, long offset, long start);

    /** Follows the partition from this offset on. */
    protected final void seek(TopicPartition partition, long offset) {
        positions.put(partition, offset);
        BoundedConsumer reader = consumer;
        if (reader != null && assigned.contains(partition)) {
            reader.seek(partition, offset);
        } else {
            reassign = true;
        }
    }

    protected final void forget(TopicPartition partition) {
        reassign |= positions.remove(partition) != null;
    }

    /** Reads whatever is followed and not {@code paused}. {@link #wake} cuts the wait short. */
    protected final List<Batch> poll(Set<TopicPartition> paused, long millis) {
        reassign |= setAside.values().removeIf(until -> until <= clock.millis());
        long wait = setAside.isEmpty() ? millis : Math.min(millis, ASIDE_MILLIS);
        BoundedConsumer reader = assignedConsumer();
        if (reader == null) {
            rest(wait);
            return List.of();
        }
        try {
            List<Batch> batches = reader.poll(paused, wait);
            batches.forEach(batch -> positions.put(batch.from(), batch.end()));
            return batches;
        } catch (OffsetOutOfRangeException e) {
            e.offsetOutOfRangePartitions().forEach((where, offset) -> {
                if (positions.containsKey(where)) {
                    outOfRange(where, offset, reader.startOf(where));
                }
            });
            return List.of();
        }
    }

    @Override
    public final void wake() {
        super.wake();
        BoundedConsumer reader = consumer;
        if (reader != null) {
            reader.wakeup();
        }
    }

    /** As {@link #wake}, but lets a poll finish. */
    protected final void endRest() {
        super.wake();
    }

    @Override
    protected final void step() {
        try {
            read();
            errors.passed();
            topicErrors.values().forEach(ReadErrors::passed);
        } catch (WakeupException e) {
            // Something changed, and the next step sees it.
        } catch (KafkaException | SluiceException e) {
            // The latter comes from making a consumer, as while no broker's name resolves.
            if (!isStopped()) {
                failed(e);
            }
        }
    }

    @Override
    protected void cleanUp() {
        BoundedConsumer reader = consumer;
        if (reader != null) {
            reader.close();
        }
    }

    private void failed(RuntimeException error) {
        Set<String> topics = topicsBehind(error);
        for (String topic : topics) {
            topicErrors
                    .computeIfAbsent(topic, name -> new ReadErrors("topic " + name, clock, problems))
                    .failed(error);
            setAside.put(topic, clock.millis() + ASIDE_MILLIS);
            reassign = true;
        }
        if (topics.isEmpty()) {
            errors.failed(error);
            rest(ReadErrors.BACKOFF_MILLIS);
        }
    }

    /** Other than for a refusal, Kafka says which partition has failed only in its message. */
    private Set<String> topicsBehind(RuntimeException error) {
        if (error instanceof TopicAuthorizationException refusal) {
            return refusal.unauthorizedTopics();
        }
        Set<String> words =
                new HashSet<>(List.of(String.valueOf(error.getMessage()).split("\\.?(\\s|$)|[,:]")));
        return assigned.stream()
                .filter(where -> words.contains(where.toString()))
                .map(TopicPartition::topic)
                .collect(Collectors.toSet());
    }

    /** Null while there is nothing to read. */
    private @Nullable BoundedConsumer assignedConsumer() {
        if (reassign) {
            Set<TopicPartition> wanted = new HashSet<>(positions.keySet());
            wanted.removeIf(where -> setAside.containsKey(where.topic()));
            if (consumer == null && !wanted.isEmpty()) {
                consumer = factory.get();
                // A wake-up that came meanwhile had no consumer to reach.
                consumer.wakeup();
            }
            BoundedConsumer reader = consumer;
            if (reader != null) {
                reader.assign(wanted);
                wanted.stream()
                        .filter(where -> !assigned.contains(where))
                        .forEach(where -> reader.seek(where, requireNonNull(positions.get(where))));
            }
            assigned = wanted;
            reassign = false;
        }
        return assigned.isEmpty() ? null : consumer;
    }
}
