package dev.sluice.consumer.internal.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.awaitility.Durations.ONE_MILLISECOND;
import static org.awaitility.Durations.ONE_MINUTE;

import dev.sluice.common.TaskType;
import dev.sluice.common.internal.checkpoint.Checkpoint;
import dev.sluice.consumer.CancelReason;
import dev.sluice.consumer.Handler;
import dev.sluice.consumer.Verdict;
import dev.sluice.consumer.internal.attempt.Binding;
import dev.sluice.consumer.internal.control.Controls;
import dev.sluice.consumer.internal.observe.TaskMeters;
import dev.sluice.consumer.internal.schedule.Checkpoints;
import dev.sluice.consumer.internal.schedule.Limits;
import dev.sluice.consumer.internal.schedule.Log;
import dev.sluice.consumer.internal.schedule.Partition;
import dev.sluice.consumer.internal.schedule.QueueState;
import dev.sluice.consumer.internal.schedule.Scheduler;
import dev.sluice.consumer.internal.schedule.Signals;
import dev.sluice.consumer.internal.threads.Clock;
import dev.sluice.consumer.internal.threads.Supervisor;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The paths that skip the lock, on real threads. The test moves the clock and gives the ticks, so tasks are quick. */
@Timeout(120)
class QuickTasksTest implements Supervisor {
    private static final int KEYS = 50;
    private static final int WARM_UP = 1_000;
    private static final long LEASE_MILLIS = Duration.ofDays(1).toMillis();

    /** Far enough into a sprint. */
    private static final int SPECIAL = WARM_UP + 100;

    private final AtomicLong millis = new AtomicLong();
    private final Clock clock = new Clock() {
        @Override
        public long nanos() {
            return millis.get() * NANOS_PER_MILLI;
        }
    };
    private final Engine engine = new Engine(16, clock, this);
    private final Controls orders = new Controls();
    private final Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
    private final AtomicInteger succeeded = new AtomicInteger();
    private final int[] succeededOfKey = new int[KEYS];
    private final CountDownLatch released = new CountDownLatch(1);

    private volatile Handler<Integer> handler = (number, task) -> {};
    private QueueState queue;
    private Partition partition;
    private Router router;
    private int published;

    @BeforeEach
    void becomeQuick() {
        var binding = new Binding.Blocking<>(TaskType.bytes("q", "t"), (value, task) -> {
            int number = ByteBuffer.wrap(value).getInt();
            if (succeededOfKey[number % KEYS] != number / KEYS) {
                failures.add(new AssertionError("task " + number + " ran out of turn"));
            }
            handler.handle(number, task);
            succeededOfKey[number % KEYS]++;
            succeeded.incrementAndGet();
        });
        var meters = new TaskMeters(new SimpleMeterRegistry(), "q", "t");
        var gates = new TypeGates(engine, clock, binding, Policy.DEFAULTS, orders);
        var route = new Route(binding, Policy.DEFAULTS, meters, null, orders, gates, clock, null);
        router = new Router(List.of(route), route);
        engine.run(core -> {
            queue = core.addQueue(new Limits(1 << 20, 1 << 30, 1_000), 0, Signals.UNHEARD);
            queue.lease(LEASE_MILLIS);
            partition =
                    core.assign(queue, 0, Checkpoints.startingAt(Checkpoints.from(1, 0), Checkpoints.from(2, 0)), 0, 0);
            core.committed(partition, partition.version());
        });
        publish(WARM_UP);
        awaitRest(WARM_UP);
        tickAfter(10);
    }

    @AfterEach
    void close() {
        released.countDown();
        engine.close();
        assertThat(failures).isEmpty();
    }

    @Test
    void aCheckpointInTheMiddleOfASprintHasExactlyWhatIsUnfinished() throws Exception {
        holdUpASprint();

        Checkpoint checkpoint = engine.call(core -> partition.checkpoint(false, 0));

        assertThat(checkpoint.queueRanges()).containsExactly(new Checkpoint.Range(SPECIAL, published));
        assertThat(checkpoint.summary().running()).isEqualTo(1);
    }

    @Test
    void aSlowTaskHoldsUpOtherKeysForTwoTicksOnly() throws Exception {
        holdUpASprint();

        tickAfter(1);
        tickAfter(5);

        int ofItsKey = (published - SPECIAL) / KEYS;
        soon(() -> succeeded.get() == published - ofItsKey);
        released.countDown();
        awaitRest(published);
    }

    @Test
    void aTaskInASprintTimesOut() throws Exception {
        var reason = new CompletableFuture<CancelReason>();
        holdUpASprint().onCancel(reason::complete);

        tickAfter(Policy.DEFAULTS.timeout().toMillis());
        engine.canceller().cancelOverdue();

        assertThat(reason.get()).isEqualTo(CancelReason.TIMEOUT);
    }

    @Test
    void aSprintStartsNothingOnceTheLeaseIsOver() {
        atTheSpecialTask(() -> millis.set(LEASE_MILLIS));
        awaitRest(SPECIAL + 1);
    }

    @Test
    void aSprintStartsNothingOnceTheQueueIsPaused() {
        atTheSpecialTask(() -> engine.run(core -> queue.pause(true)));
        awaitRest(SPECIAL + 1);
    }

    @Test
    void aSprintStartsNothingOnceItsTypeIsPaused() {
        atTheSpecialTask(() -> orders.apply(
                new ConsumerRecord<>("q.state", 1, 0, "pause/t".getBytes(UTF_8), "1 true".getBytes(UTF_8))));
        awaitRest(SPECIAL + 1);
    }

    @Test
    void aSprintStartsNothingOnceItsPartitionIsClosed() {
        atTheSpecialTask(() -> engine.run(core -> core.close(partition, clock.millis())));
        awaitRest(SPECIAL + 1);
    }

    @Test
    void aSprintStartsNothingOnceTheEngineHasHalted() {
        atTheSpecialTask(engine::halt);

        soon(() ->
                succeeded.get() > SPECIAL && engine.attempts(Attempt::hasThread).isEmpty());

        assertThat(succeeded).hasValue(SPECIAL + 1);
    }

    @Test
    void tasksThatEndWhileTheLockIsTakenAreAllSettled() {
        tickAfter(1_000);
        handler = (number, task) -> released.await();
        publish(200);
        soon(() -> engine.inspect(Scheduler::busySlots) == 16);

        engine.run(core -> {
            released.countDown();
            soon(() -> succeeded.get() == WARM_UP + 16);
        });

        awaitRest(published);
    }

    @Test
    void eachTaskSucceedsOnceAndInTurnWhileSprintsAreStoppedAllTheTime() {
        var inSprints = new AtomicInteger();
        handler = (number, task) -> {
            inSprints.addAndGet(((Attempt) task).sprint == null ? 0 : 1);
            if (number % 4_999 == 0 && task.attempt() == 1) {
                throw Verdict.retryAfter(Duration.ofMillis(1), "again");
            }
        };
        while (succeeded.get() < 300_000 && failures.isEmpty()) {
            if (published - succeeded.get() < 5_000) {
                publish(500);
            }
            long base = engine.call(core -> partition.checkpoint(false, 0))
                    .summary()
                    .queue()
                    .base();
            assertThat(base).isLessThanOrEqualTo(succeeded.get());
            // A millisecond for each 500 tasks keeps them quick.
            tickAfter(Math.max(0, published / 500 + 10 - millis.get()));
            if (engine.inspect(Scheduler::busySlots) == 0) {
                tickAfter(1);
            }
        }
        soon(() -> {
            tickAfter(1);
            return succeeded.get() == published;
        });
        awaitRest(published);
        assertThat(inSprints).hasValueGreaterThan(0);
    }

    private Attempt holdUpASprint() throws Exception {
        var reached = new CompletableFuture<Attempt>();
        handler = (number, task) -> {
            if (number == SPECIAL) {
                reached.complete((Attempt) task);
                released.await();
            }
        };
        publish(400);
        assertThat(reached.get().sprint).isNotNull();
        return reached.get();
    }

    private void atTheSpecialTask(Runnable action) {
        handler = (number, task) -> {
            if (number == SPECIAL) {
                if (((Attempt) task).sprint == null) {
                    failures.add(new AssertionError("the task is in no sprint"));
                }
                action.run();
            }
        };
        publish(400);
    }

    private void publish(int count) {
        List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
        for (int i = 0; i < count; i++, published++) {
            byte[] key = Integer.toString(published % KEYS).getBytes(UTF_8);
            records.add(new ConsumerRecord<>(
                    "q",
                    0,
                    published,
                    key,
                    ByteBuffer.allocate(4).putInt(published).array()));
        }
        var jobs = router.deliver(Log.QUEUE, records);
        engine.run(core -> partition.read(Log.QUEUE, jobs, published, 0, clock.millis()));
    }

    private void tickAfter(long wait) {
        millis.addAndGet(wait);
        engine.tick();
    }

    private void awaitRest(int tasks) {
        soon(() -> engine.inspect(core -> core.busySlots() == 0 && !core.hasWork(clock.millis())));
        assertThat(succeeded).hasValue(tasks);
        assertThat(engine.<Long>inspect(core -> partition.unfinished())).isEqualTo(published - tasks);
    }

    private static void soon(Callable<Boolean> condition) {
        await().atMost(ONE_MINUTE).pollInterval(ONE_MILLISECOND).until(condition);
    }

    @Override
    public void stop(String why) {
        failures.add(new AssertionError(why));
    }

    @Override
    public void abort(Throwable cause) {
        failures.add(cause);
    }
}
