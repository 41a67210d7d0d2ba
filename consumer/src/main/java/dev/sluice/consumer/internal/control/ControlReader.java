package dev.sluice.consumer.internal.control;

import static java.util.Objects.requireNonNull;

import dev.sluice.common.internal.client.Clients;
import dev.sluice.common.internal.client.KafkaErrors;
import dev.sluice.common.internal.wire.Control;
import dev.sluice.consumer.internal.fetch.Batch;
import dev.sluice.consumer.internal.fetch.BoundedConsumer;
import dev.sluice.consumer.internal.fetch.SharedReader;
import dev.sluice.consumer.internal.observe.Problems;
import dev.sluice.consumer.internal.threads.Clock;
import dev.sluice.consumer.internal.threads.Supervisor;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;

/** Follows the state topics of all a worker's queues, and hands their records to each queue's controls. */
public final class ControlReader extends SharedReader {
    private static final long IDLE_MILLIS = 5_000;
    private static final long BUSY_MILLIS = 50;
    private static final long RETRY_MILLIS = 500;
    private static final long POLL_BYTES = 4 << 20;

    /** The ends of one queue's controls and demands, which are being asked for. */
    private record Ends(
            QueueControls queue,
            Problems.Source problem,
            CompletableFuture<Long> controls,
            CompletableFuture<Long> demands) {}

    private final Admin admin;
    private final Clock clock;
    private final Problems problems;
    private final Map<String, QueueControls> queues = new LinkedHashMap<>();
    private final Map<QueueControls, Problems.Source> toAsk = new LinkedHashMap<>();
    private final List<Ends> asked = new ArrayList<>();
    private long askAt;
    private boolean anyRate;

    public ControlReader(Clients clients, Admin admin, Clock clock, Problems problems, Supervisor supervisor) {
        super(
                "control",
                () -> BoundedConsumer.unassigned(clients, "control", POLL_BYTES, Map.of()),
                clock,
                problems,
                supervisor);
        this.admin = admin;
        this.clock = clock;
        this.problems = problems;
    }

    /** Call before the thread starts. */
    public void add(QueueControls queue) {
        queues.put(queue.fleet.stateTopic(), queue);
        toAsk.put(queue, problems.source(Problems.Kind.READ));
        anyRate |= queue.rate != null;
    }

    @Override
    protected void read() {
        askForEnds();
        asked.removeIf(this::follow);
        queues.values().forEach(QueueControls::apply);
        for (Batch batch : poll(Set.of(), anyRate || !toAsk.isEmpty() ? BUSY_MILLIS : IDLE_MILLIS)) {
            batch.records().forEach(queueOf(batch.from())::hear);
            moved(batch.from(), batch.end());
        }
    }

    @Override
    protected void outOfRange(TopicPartition partition, long offset, long start) {
        seek(partition, start);
        moved(partition, start);
    }

    @Override
    protected void cleanUp() {
        CompletableFuture.allOf(
                        queues.values().stream().map(QueueControls::leave).toArray(CompletableFuture<?>[]::new))
                .completeOnTimeout(null, RateShare.ROUND_MILLIS, TimeUnit.MILLISECONDS)
                .exceptionally(stale -> null)
                .join();
        super.cleanUp();
    }

    private void askForEnds() {
        if (toAsk.isEmpty() || clock.millis() < askAt) {
            return;
        }
        askAt = clock.millis() + RETRY_MILLIS;
        ListOffsetsResult answers = admin.listOffsets(toAsk.keySet().stream()
                .flatMap(queue -> Stream.of(controlsOf(queue), demandsOf(queue)))
                .collect(Collectors.toMap(where -> where, where -> OffsetSpec.latest())));
        Function<TopicPartition, CompletableFuture<Long>> end = where -> answers.partitionResult(where)
                .toCompletionStage()
                .toCompletableFuture()
                .thenApply(info -> info.offset());
        toAsk.forEach((queue, problem) -> {
            Ends ends = new Ends(queue, problem, end.apply(controlsOf(queue)), end.apply(demandsOf(queue)));
            asked.add(ends);
            var unused =
                    CompletableFuture.allOf(ends.controls(), ends.demands()).whenComplete((both, error) -> wake());
        });
        toAsk.clear();
    }

    /** Returns false while the answer is still to come. */
    private boolean follow(Ends ends) {
        if (!ends.controls().isDone() || !ends.demands().isDone()) {
            return false;
        }
        QueueControls queue = ends.queue();
        try {
            long demandsEnd = ends.demands().join();
            queue.backlogEndsAt(ends.controls().join());
            seek(controlsOf(queue), 0);
            if (queue.rate != null) {
                seek(demandsOf(queue), demandsEnd);
            }
            ends.problem().clear();
        } catch (CompletionException e) {
            ends.problem().report("cannot read topic " + queue.fleet.stateTopic() + ": " + KafkaErrors.describe(e));
            toAsk.put(queue, ends.problem());
        }
        return true;
    }

    private void moved(TopicPartition partition, long offset) {
        if (partition.partition() == Control.CONTROLS_PARTITION) {
            queueOf(partition).readTo(offset);
        }
    }

    private QueueControls queueOf(TopicPartition partition) {
        return requireNonNull(queues.get(partition.topic()));
    }

    private static TopicPartition controlsOf(QueueControls queue) {
        return new TopicPartition(queue.fleet.stateTopic(), Control.CONTROLS_PARTITION);
    }

    private static TopicPartition demandsOf(QueueControls queue) {
        return new TopicPartition(queue.fleet.stateTopic(), Control.DEMANDS_PARTITION);
    }
}
