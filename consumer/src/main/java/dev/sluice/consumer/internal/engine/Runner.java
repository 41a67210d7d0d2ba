package dev.sluice.consumer.internal.engine;

import dev.sluice.consumer.internal.attempt.Binding;
import dev.sluice.consumer.internal.attempt.Unrunnable;
import dev.sluice.consumer.internal.threads.Clock;
import dev.sluice.consumer.internal.threads.Supervisor;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** What a handler thread does: run an attempt, have it judged, and swap it for the next. Thread-safe. */
final class Runner {
    /** In place of the time at which an attempt ended: its work goes on elsewhere. */
    static final long DETACHED = -1;

    private final Engine engine;
    private final Judge judge;
    private final Clock clock;
    private final Supervisor supervisor;

    Runner(Engine engine, Judge judge, Clock clock, Supervisor supervisor) {
        this.engine = engine;
        this.judge = judge;
        this.clock = clock;
        this.supervisor = supervisor;
    }

    void run(Crew.Kind kind) {
        try {
            Attempt attempt = engine.swap(null, kind, true, clock.nanos());
            while (attempt != null) {
                Attempt last = attempt.sprint == null ? runOne(attempt) : sprint(attempt.sprint);
                if (last != null) {
                    judge.time(attempt);
                }
                // Judging a failure writes to the log, which can block.

                attempt = engine.swap(
                        last,
                        kind,
                        false,
                        last != null && last.outcome == Outcome.FINISHED ? last.endedAt : clock.nanos());
            }
        } catch (Throwable e) {
            supervisor.abort(e);
        }
    }

    /** Returns its last attempt, as {@link #runOne} does. */
    private @Nullable Attempt sprint(Sprint sprint) {
        Attempt attempt = sprint.first;
        while (runOne(attempt) != null) {
            Attempt next = sprint.after(attempt);
            if (next == null) {
                return attempt;
            }
            attempt = next;
        }
        return null;
    }

    /** Returns the attempt, or null if its work goes on elsewhere. */
    private @Nullable Attempt runOne(Attempt first) {
        Observer observer = first.delivery.route.observer();
        long ended = observer == null ? runAndJudge(first) : observer.around(first, this::runAndJudge);
        if (ended == DETACHED) {
            return null;
        }
        first.endedAt = observer == null ? ended : clock.nanos();
        return first;
    }

    /** Returns when the attempt or batch ended, or {@link #DETACHED}. */
    private long runAndJudge(Attempt first) {
        if (first.delivery.route.binding() instanceof Binding.Batched<?> batched) {
            BatchRun.run(batched, first);
        } else {
            CompletionStage<?> stage = start(first);
            if (stage != null) {
                follow(first, stage);
                return DETACHED;
            }
            first.endHere();
        }
        long now = clock.nanos();
        for (Attempt attempt = first; attempt != null; attempt = attempt.nextInBatch) {
            attempt.outcome = judge.judge(attempt, now);
        }
        return now;
    }

    /** Returns the handler's stage if the work goes on elsewhere. */
    private static @Nullable CompletionStage<?> start(Attempt attempt) {
        try {
            if (!attempt.begin()) {
                return null;
            }
            if (attempt.delivery.route.binding() instanceof Binding.Single<?> single) {
                return single.start(attempt.delivery.record, attempt);
            }
            throw Unrunnable.unhandled(attempt.type());
        } catch (Throwable e) {
            attempt.thrown = e;
            return null;
        }
    }

    private void follow(Attempt attempt, CompletionStage<?> stage) {
        attempt.detach(() -> {
            if (stage instanceof Future<?> future) {
                try {
                    future.cancel(true);
                } catch (RuntimeException e) {
                    // Not every stage can be cancelled. Its outcome is ignored all the same.
                }
            }
            complete(attempt);
        });
        var unused = stage.handle((result, thrown) -> {
            if (attempt.endElsewhere()) {
                if (result != null) {
                    attempt.result(result);
                }
                attempt.thrown = thrown;
                complete(attempt);
            }
            // Not whenComplete, which would wrap the user's throwable and so call its toString.
            return null;
        });
    }

    /** Runs in a future's callback, which would swallow a failure. */
    private void complete(Attempt attempt) {
        try {
            attempt.endedAt = clock.nanos();
            attempt.outcome = judge.judge(attempt, attempt.endedAt);
            judge.time(attempt);
            Observer observer = attempt.delivery.route.observer();
            if (observer != null) {
                observer.stop(attempt);
            }
            engine.complete(attempt);
        } catch (Throwable e) {
            supervisor.abort(e);
        }
    }
}
