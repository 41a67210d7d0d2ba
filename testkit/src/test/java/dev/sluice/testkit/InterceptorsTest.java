package dev.sluice.testkit;

import static dev.sluice.consumer.AttemptEnd.Outcome.DEAD;
import static dev.sluice.consumer.AttemptEnd.Outcome.POSTPONED;
import static dev.sluice.consumer.AttemptEnd.Outcome.RETRIED;
import static dev.sluice.consumer.AttemptEnd.Outcome.SUCCEEDED;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.sluice.common.DeadReason;
import dev.sluice.common.TaskType;
import dev.sluice.consumer.AttemptEnd;
import dev.sluice.consumer.BatchHandler;
import dev.sluice.consumer.Handler;
import dev.sluice.consumer.Interceptor;
import dev.sluice.consumer.RetryPolicy;
import dev.sluice.consumer.TaskContext;
import dev.sluice.consumer.Verdict;
import dev.sluice.consumer.Worker;
import dev.sluice.testkit.InMemoryQueue.DeadLetter;
import dev.sluice.testkit.InMemoryQueue.Success;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A worker's interceptors, around each kind of handler. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class InterceptorsTest {
    private static final TaskType<String> JOB = TaskType.json("jobs", "job", String.class);
    private static final RetryPolicy TWICE = RetryPolicy.defaults().maxAttempts(2);

    enum Kind {
        BLOCKING,
        ASYNC,
        BATCH
    }

    private final List<String> calls = new ArrayList<>();
    private final List<AttemptEnd> ends = new ArrayList<>();
    private final Handler<String> noting = (job, task) -> calls.add(job);
    private final Interceptor listening = (task, next) -> {
        next.whenEnded(ends::add);
        next.run();
    };

    @ParameterizedTest
    @EnumSource
    void theFirstOneAddedIsTheOutermost(Kind kind) {
        run(kind, noting, List.of(around("outer"), around("inner")), "a");

        assertThat(calls).containsExactly("enter outer", "enter inner", "a", "leave inner", "leave outer");
    }

    @ParameterizedTest
    @EnumSource
    void aVerdictRefusesTheTaskBeforeLaterInterceptors(Kind kind) {
        Interceptor refusing = (task, next) -> {
            throw Verdict.reject("no user");
        };

        var queue = run(kind, noting, List.of(refusing, around("inner")), "a");

        assertThat(calls).isEmpty();
        assertThat(queue.deadLetters())
                .extracting(DeadLetter::reason, DeadLetter::attempts, DeadLetter::error)
                .containsExactly(tuple(DeadReason.REJECTED, 1, "no user"));
    }

    @ParameterizedTest
    @EnumSource
    void returningWithoutNextIsSuccess(Kind kind) {
        var queue = run(kind, noting, List.of((task, next) -> task.result("seen before")), "a", "b");

        assertThat(calls).isEmpty();
        assertThat(queue.successes(JOB))
                .extracting(Success::id, Success::result)
                .containsExactlyInAnyOrder(tuple("a", "seen before"), tuple("b", "seen before"));
    }

    @ParameterizedTest
    @EnumSource
    void throwingAfterTheHandlerFailsTheAttempt(Kind kind) {
        Interceptor failingCommit = (task, next) -> {
            next.run();
            throw new IOException("commit failed");
        };

        var queue = run(kind, noting, List.of(failingCommit), "a");

        assertThat(calls).containsExactly("a", "a");
        assertThat(queue.deadLetters())
                .extracting(DeadLetter::error)
                .containsExactly("java.io.IOException: commit failed");
    }

    @ParameterizedTest
    @EnumSource(names = {"BLOCKING", "BATCH"})
    void aSecondCallOfNextIsPartOfTheSameAttempt(Kind kind) {
        Handler<String> failingOnce = (job, task) -> {
            calls.add(job);
            if (calls.size() == 1) {
                throw new IOException("deadlock");
            }
        };
        Interceptor again = (task, next) -> {
            try {
                next.run();
            } catch (IOException e) {
                next.run();
            }
        };

        var queue = run(kind, failingOnce, List.of(again), "a");

        assertThat(calls).containsExactly("a", "a");
        assertThat(queue.successes(JOB)).extracting(Success::attempt).containsExactly(1);
    }

    @Test
    void anAsyncHandlerStartsOnlyOnceInAnAttempt() {
        Interceptor twice = (task, next) -> {
            next.run();
            next.run();
        };

        var queue = run(Kind.ASYNC, noting, List.of(twice), "a");

        assertThat(calls).as("once in each of two attempts").hasSize(2);
        assertThat(queue.deadLetters().get(0).error()).contains("may start an asynchronous handler only once");
    }

    @ParameterizedTest
    @EnumSource
    void nextCannotBeUsedOnceTheAttemptIsOver(Kind kind) {
        List<Interceptor.Next> kept = new ArrayList<>();
        run(kind, noting, List.of((task, next) -> kept.add(next)), "a");

        assertThatThrownBy(kept.get(0)::run).hasMessage("an interceptor must use next before it returns");
        assertThatThrownBy(() -> kept.get(0).whenEnded(ends::add)).isInstanceOf(IllegalStateException.class);
        assertThat(calls).isEmpty();
    }

    @Test
    void refusingTheFirstTaskOfABatchLeavesTheRestToRunTogether() {
        List<List<String>> offered = new ArrayList<>();
        Interceptor refusingFirst = (task, next) -> {
            offered.add(next.tasks().stream().map(TaskContext::id).toList());
            if (offered.size() == 1) {
                throw Verdict.reject("no user");
            }
            next.run();
        };

        var queue = run(Kind.BATCH, noting, List.of(listening, refusingFirst), "a", "b", "c");

        assertThat(offered).containsExactly(List.of("a", "b", "c"), List.of("b", "c"));
        assertThat(calls).containsExactly("b", "c");
        assertThat(queue.deadLetters()).extracting(DeadLetter::id).containsExactly("a");
        assertThat(ends)
                .as("one end for each task, though the listener was added twice")
                .extracting(end -> end.task().id(), AttemptEnd::outcome)
                .containsExactly(tuple("a", DEAD), tuple("b", SUCCEEDED), tuple("c", SUCCEEDED));
    }

    @ParameterizedTest
    @EnumSource
    void aListenerHearsHowEachAttemptEnded(Kind kind) {
        var down = new IOException("down");
        Handler<String> postponedThenFailing = (job, task) -> {
            if (ends.isEmpty()) {
                throw Verdict.postpone(ofSeconds(1));
            }
            if (task.redrives() == 0) {
                throw down;
            }
        };

        var queue = run(kind, postponedThenFailing, List.of(listening), "a");
        queue.redrive();
        queue.advance(ofHours(1));

        assertThat(ends)
                .extracting(AttemptEnd::outcome, AttemptEnd::reason, AttemptEnd::error, AttemptEnd::cause)
                .containsExactly(
                        tuple(POSTPONED, null, null, null),
                        tuple(RETRIED, DeadReason.FAILED, "java.io.IOException: down", down),
                        tuple(DEAD, DeadReason.FAILED, "java.io.IOException: down", down),
                        tuple(SUCCEEDED, null, null, null));
    }

    @Test
    void anAsyncAttemptEndsWithItsStageAndNotWithTheInterceptor() {
        var stage = new CompletableFuture<String>();
        var queue = InMemoryQueue.of(worker ->
                worker.intercept(around("outer")).intercept(listening).handleAsync(JOB, (job, task) -> stage));
        queue.publish(JOB.task("a"));

        queue.runUntilIdle();
        assertThat(calls).containsExactly("enter outer", "leave outer");
        assertThat(ends).isEmpty();

        stage.complete("done");
        queue.runUntilIdle();
        assertThat(ends).extracting(AttemptEnd::outcome).containsExactly(SUCCEEDED);
    }

    @ParameterizedTest
    @EnumSource
    void aListenerThatThrowsChangesNothing(Kind kind) {
        Interceptor broken = (task, next) -> {
            next.whenEnded(end -> {
                throw new AssertionError("broken listener");
            });
            next.run();
        };

        var queue = run(kind, noting, List.of(broken, listening), "a", "b");

        assertThat(queue.successes(JOB)).extracting(Success::attempt).containsExactly(1, 1);
        assertThat(ends).extracting(AttemptEnd::outcome).containsExactly(SUCCEEDED, SUCCEEDED);
    }

    @ParameterizedTest
    @EnumSource
    void aTaskThatExpiredReachesNoInterceptor(Kind kind) {
        Handler<String> waitingTooLong = (job, task) -> {
            throw Verdict.retryAfter(ofHours(1), "busy");
        };
        var queue = run(kind, waitingTooLong, List.of(listening));
        queue.publish(JOB.task("a").expires(ofSeconds(30)));

        queue.advance(ofHours(2));

        assertThat(queue.deadLetters()).extracting(DeadLetter::reason).containsExactly(DeadReason.EXPIRED);
        assertThat(ends).extracting(AttemptEnd::outcome).containsExactly(RETRIED);
    }

    private Interceptor around(String name) {
        return (task, next) -> {
            calls.add("enter " + name);
            next.run();
            calls.add("leave " + name);
        };
    }

    /** Publishes a task for each id, with that id as its payload, and lets them all end. */
    private static InMemoryQueue run(Kind kind, Handler<String> handler, List<Interceptor> chain, String... ids) {
        var queue = InMemoryQueue.of(worker -> {
            chain.forEach(worker::intercept);
            register(worker.retry(TWICE), kind, handler);
        });
        for (String id : ids) {
            queue.publish(JOB.task(id).id(id));
        }
        queue.advance(ofHours(1));
        assertThat(queue.unfinished()).isZero();
        return queue;
    }

    private static Worker.Builder register(Worker.Builder worker, Kind kind, Handler<String> handler) {
        return switch (kind) {
            case BLOCKING -> worker.handle(JOB, handler);
            case ASYNC ->
                worker.handleAsync(JOB, (job, task) -> {
                    try {
                        handler.handle(job, task);
                        return CompletableFuture.completedFuture(null);
                    } catch (Exception e) {
                        return CompletableFuture.failedFuture(e);
                    }
                });
            case BATCH ->
                worker.handleBatch(JOB, 10, ofSeconds(1), batch -> {
                    for (BatchHandler.Item<String> item : batch) {
                        handler.handle(item.payload(), item.task());
                    }
                });
        };
    }
}
