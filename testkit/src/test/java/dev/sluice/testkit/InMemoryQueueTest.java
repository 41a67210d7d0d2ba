package dev.sluice.testkit;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.sluice.common.DeadReason;
import dev.sluice.common.TaskType;
import dev.sluice.consumer.Handlers;
import dev.sluice.consumer.Ordering;
import dev.sluice.consumer.RetryPolicy;
import dev.sluice.consumer.Verdict;
import dev.sluice.consumer.Worker;
import dev.sluice.testkit.InMemoryQueue.DeadLetter;
import dev.sluice.testkit.InMemoryQueue.Success;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class InMemoryQueueTest {
    private static final TaskType<String> JOB = TaskType.json("jobs", "job", String.class);
    private static final RetryPolicy ONCE = RetryPolicy.defaults().maxAttempts(1);

    private InMemoryQueue queue;
    private boolean down = true;

    @ParameterizedTest
    @EnumSource
    void aDayOfBackoffEndsInADeadLetterThatCanBeRedriven(Ordering ordering) {
        List<Instant> tried = new ArrayList<>();
        List<Thread> threads = new ArrayList<>();
        queue = InMemoryQueue.of(worker -> worker.ordering(ordering)
                .retry(RetryPolicy.defaults()
                        .backoff(ofHours(1))
                        .maxBackoff(ofDays(1))
                        .maxAttempts(5))
                .handle(JOB, (job, task) -> {
                    tried.add(queue.now());
                    threads.add(Thread.currentThread());
                    failWhileDown();
                }));
        String id = queue.publish(JOB.task("a").key("k"));

        queue.advance(ofDays(1));

        assertThat(tried).hasSize(5);
        for (int i = 1; i < 5; i++) {
            Duration least = ofHours(1L << (i - 1));
            assertThat(Duration.between(tried.get(i - 1), tried.get(i)))
                    .isBetween(least, least.plus(least.dividedBy(4)).plusMillis(1));
        }
        assertThat(queue.deadLetters())
                .containsExactly(new DeadLetter(
                        id, "jobs", "job", DeadReason.FAILED, 5, "java.io.IOException: down", tried.get(4)));

        down = false;
        assertThat(queue.redrive("other")).isZero();
        assertThat(queue.redrive()).isOne();
        queue.runUntilIdle();

        assertThat(queue.successes(JOB)).containsExactly(new Success<>(id, "a", 1, queue.now(), null));
        assertThat(queue.deadLetters()).isEmpty();
        assertThat(threads).containsOnly(Thread.currentThread());
    }

    @Test
    void laterTasksOfAKeyWaitForItsRetry() {
        queue = InMemoryQueue.of(worker -> worker.handle(JOB, (job, task) -> {
            if (job.equals("add") && task.attempt() == 1) {
                throw Verdict.retryAfter(ofMinutes(1), "busy");
            }
        }));
        queue.publish(JOB.task("add").key("k"));
        queue.publish(JOB.task("remove").key("k"));
        queue.publish(JOB.task("other").key("j"));

        queue.advance(ofSeconds(59));
        assertThat(queue.unfinished()).isEqualTo(2);
        queue.advance(ofSeconds(2));

        assertThat(queue.successes(JOB)).map(Success::payload).containsExactly("other", "add", "remove");
        assertThat(queue.unfinished()).isZero();
    }

    @Test
    void delaysAndDeadlinesFollowTheFakeClock() {
        queue = InMemoryQueue.of(worker -> worker.handle(JOB, (job, task) -> {
            if (job.equals("stale")) {
                throw Verdict.postpone(ofHours(2));
            }
        }));
        Instant start = queue.now();
        queue.publish(JOB.task("late").delay(ofDays(3)));
        queue.publish(JOB.task("stale").expires(ofHours(1)));

        queue.advance(ofDays(7));

        assertThat(queue.successes(JOB)).map(Success::at).containsExactly(start.plus(ofDays(3)));
        assertThat(queue.deadLetters()).map(DeadLetter::reason).containsExactly(DeadReason.EXPIRED);
    }

    @Test
    void aStageEndsWhenTheTestCompletesItOrItsTimeIsUp() {
        List<CompletableFuture<Integer>> stages = List.of(new CompletableFuture<>(), new CompletableFuture<>());
        queue = InMemoryQueue.of(
                worker -> worker.retry(ONCE).handleAsync(JOB, (job, task) -> stages.get(Integer.parseInt(job))));
        Instant start = queue.now();
        queue.publish(JOB.task("0"));
        queue.publish(JOB.task("1"));

        queue.advance(ofMinutes(29));
        stages.get(0).complete(42);
        queue.advance(ofHours(1));

        assertThat(queue.successes(JOB)).map(Success::result).containsExactly(42);
        assertThat(queue.deadLetters())
                .map(DeadLetter::reason, DeadLetter::at)
                .containsExactly(
                        tuple(DeadReason.TIMEOUT, start.plus(ofMinutes(30)).plusSeconds(30)));
        assertThat(stages.get(1)).isCancelled();
    }

    @Test
    void aSmallBatchLingers() {
        List<Integer> sizes = new ArrayList<>();
        queue = InMemoryQueue.of(worker -> worker.handleBatch(JOB, 3, ofMinutes(1), batch -> sizes.add(batch.size())));
        List.of("a", "b", "c", "d").forEach(job -> queue.publish(JOB.task(job)));

        queue.runUntilIdle();
        assertThat(sizes).containsExactly(3);
        queue.advance(ofMinutes(1));
        assertThat(sizes).containsExactly(3, 1);
    }

    @Test
    void aCircuitBreakerProbesByTheFakeClock() {
        queue = InMemoryQueue.of(
                worker -> worker.handle(JOB, (job, task) -> failWhileDown(), type -> type.circuitBreaker(ofHours(1))));
        for (int i = 0; i < 30; i++) {
            queue.publish(JOB.task("job " + i));
        }

        queue.advance(ofDays(1));
        down = false;
        queue.advance(ofHours(2));

        assertThat(queue.successes(JOB)).hasSize(30);
    }

    @Test
    void tasksThatCannotRunDieForTheirOwnReasons() {
        queue = InMemoryQueue.of(worker -> worker.retry(ONCE).handle(JOB, (job, task) -> {
            throw new OutOfMemoryError("pretend");
        }));
        queue.publish(JOB.task("greedy"));
        queue.publish(TaskType.bytes("jobs", "job").task(new byte[] {'{'}));
        queue.publish(TaskType.bytes("jobs", "unknown").task(new byte[0]));

        queue.runUntilIdle();

        assertThat(queue.deadLetters())
                .map(DeadLetter::reason)
                .containsExactlyInAnyOrder(DeadReason.CRASHED, DeadReason.INVALID, DeadReason.UNHANDLED);
    }

    @Test
    void aHandlerCanPublishButNotRunTheQueue() {
        TaskType<String> audit = TaskType.json("audit", null, String.class);
        queue = InMemoryQueue.of(worker -> worker.retry(ONCE).handle(JOB, (job, task) -> {
            queue.publish(audit.task(job));
            if (job.equals("first")) {
                queue.publish(JOB.task("second"));
            } else {
                queue.runUntilIdle();
            }
        }));
        queue.publish(JOB.task("first"));

        queue.runUntilIdle();

        assertThat(queue.published(audit)).containsExactly("first", "second");
        assertThat(queue.deadLetters()).singleElement().asString().contains("already running");
    }

    public static final class Stopping implements Handlers {
        @Override
        public void register(Worker.Builder worker) {
            worker.handle(JOB, (job, task) -> {
                throw Verdict.stopWorker("stopped in " + ProcessHandle.current().pid());
            });
        }
    }

    @Test
    void anIsolatedHandlerRunsHereAndCanStopTheWorker() {
        queue = InMemoryQueue.of(worker -> worker.isolate(Stopping.class, "64m"));
        queue.publish(JOB.task("a"));

        assertThatThrownBy(queue::runUntilIdle)
                .hasMessage("the worker stopped: stopped in "
                        + ProcessHandle.current().pid());
        assertThat(queue.unfinished()).isOne();
    }

    private void failWhileDown() throws IOException {
        if (down) {
            throw new IOException("down");
        }
    }
}
