package dev.sluice.consumer.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.sluice.consumer.internal.attempt.Attempt;
import dev.sluice.consumer.internal.attempt.Stages;
import dev.sluice.consumer.internal.threads.Clock;
import dev.sluice.consumer.internal.threads.Supervisor;
import org.jspecify.annotations.Nullable;

/** One thread's run of tasks. It goes on until there is nothing to start. A failure of its own stops the worker. */
public final class Runner {
    private final Engine engine;
    private final Stages stages;
    private final Clock clock;
    private final Supervisor supervisor;

    final Crew.Kind kind;
    /** The one that its attempt is part of. */
    @Nullable
    Stint stint;

    private boolean arrived;
    /** Taken and not yet settled, unless its work goes on elsewhere. */
    private @Nullable Attempt attempt;

    Runner(Engine engine, Stages stages, Clock clock, Supervisor supervisor, Crew.Kind kind) {
        this.engine = engine;
        this.stages = stages;
        this.clock = clock;
        this.supervisor = supervisor;
        this.kind = kind;
    }

    /** Settles the last attempt or batch and takes the next. Returns false if there is none, which ends the runner. */
    public boolean next() {
        Attempt last = attempt;
        try {
            attempt = stint == null || last == null ? null : stint.after(last);
            if (attempt != null) {
                return true;
            }
            // Deciding on a failure writes to the log, which can block, so then its time is stale.
            long nanos = last != null && last.isPlainSuccess() ? last.endedAt() : clock.nanos();
            attempt = engine.swap(last, this, !arrived, nanos);
            arrived = true;
            return attempt != null;
        } catch (Throwable e) {
            supervisor.abort(e);
            return false;
        }
    }

    /** Runs what {@link #next} took. */
    public void run() {
        try {
            if (!requireNonNull(attempt).run(stages)) {
                attempt = null;
            }
        } catch (Throwable e) {
            attempt = null;
            supervisor.abort(e);
        }
    }

    boolean isVirtual() {
        return kind == Crew.Kind.VIRTUAL;
    }
}
