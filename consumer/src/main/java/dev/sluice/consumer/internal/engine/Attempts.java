package dev.sluice.consumer.internal.engine;

import dev.sluice.consumer.internal.schedule.Job;
import dev.sluice.consumer.internal.schedule.Scheduler;
import dev.sluice.consumer.internal.threads.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Makes attempts of the core's jobs, and tells the core how they ended. Guarded by the engine's lock. */
final class Attempts {
    private final Scheduler core;
    private final Pace pace;
    private final Sampler sampler = new Sampler();
    private final List<Sprint> sprints = new ArrayList<>();

    /** No running attempt times out before this. */
    private long firstTimeout = Long.MAX_VALUE;

    Attempts(Scheduler core, Pace pace) {
        this.core = core;
        this.pace = pace;
    }

    /** The next attempt or batch for the calling thread to run. */
    @Nullable
    Attempt start(long nanos) {
        long now = nanos / Clock.NANOS_PER_MILLI;
        Attempt head = null;
        Attempt tail = null;
        for (Job job = core.take(now); job != null; job = job.nextInBatch()) {
            Attempt attempt = new Attempt((Delivery) job, nanos, sampler.picks(now));
            watch(attempt);
            if (tail == null) {
                head = attempt;
            } else {
                tail.nextInBatch = attempt;
            }
            tail = attempt;
        }
        if (head != null && pace.isQuick()) {
            offerSprint(head, now);
        }
        return head;
    }

    void settle(Attempt first, long now) {
        pace.ran(1, first.endedAt - first.startedAt);
        if (first.sprint != null && sprints.remove(first.sprint)) {
            stop(first.sprint);
        }
        for (Attempt attempt = first; attempt != null; attempt = attempt.nextInBatch) {
            attempt.delivery.attempt = null;
            if (attempt.outcome == Outcome.FINISHED) {
                core.finish(attempt.delivery, now);
            } else {
                stopSprints();
                settleUnfinished(attempt, now);
            }
        }
    }

    /** Brings the core up to date, and keeps it so until the lock is let go. */
    void stopSprints() {
        while (!sprints.isEmpty()) {
            stop(sprints.remove(sprints.size() - 1));
        }
    }

    List<Attempt> running(Predicate<Attempt> which) {
        stopSprints();
        List<Attempt> found = new ArrayList<>();
        for (Job job : core.running()) {
            Attempt attempt = ((Delivery) job).attempt;
            if (attempt != null && which.test(attempt)) {
                found.add(attempt);
            }
        }
        return found;
    }

    /** Those that have run past their timeout. It looks only when one can have, as looking holds the lock. */
    List<Attempt> overdue(long nanos) {
        if (nanos < firstTimeout) {
            return List.of();
        }
        firstTimeout = Long.MAX_VALUE;
        return running(attempt -> {
            boolean over = attempt.timesOutAt() <= nanos;
            firstTimeout = over ? firstTimeout : Math.min(firstTimeout, attempt.timesOutAt());
            return over;
        });
    }

    private void watch(Attempt attempt) {
        attempt.delivery.attempt = attempt;
        firstTimeout = Math.min(firstTimeout, attempt.timesOutAt());
    }

    private void offerSprint(Attempt first, long now) {
        long until = core.sprintsUntil(first.delivery);
        if (until > now) {
            first.sprint = new Sprint(first, until * Clock.NANOS_PER_MILLI);
            sprints.add(first.sprint);
        }
    }

    private void stop(Sprint sprint) {
        Attempt first = sprint.first;
        Attempt running = sprint.stop();
        if (running != first) {
            pace.ran(core.sprinted(first.delivery, running.delivery), running.startedAt - first.startedAt);
            watch(running);
        }
    }

    private void settleUnfinished(Attempt attempt, long now) {
        Delivery delivery = attempt.delivery;
        Outcome outcome = attempt.outcome;
        if (outcome instanceof Outcome.Retry retry) {
            // A cancellation that came since the verdict has missed its chance to cut this wait short.
            long due = delivery.isCancelled() ? now : retry.due(now);
            core.retry(delivery, due, retry.spendsAttempt(), now);
        } else if (outcome instanceof Outcome.Forward) {
            attempt.outcome = core.forward(delivery, now) ? outcome : Outcome.FINISHED;
        } else if (outcome instanceof Outcome.Suspect) {
            core.suspect(delivery, now);
        } else {
            if (outcome instanceof Outcome.StopWorker) {
                // Otherwise the same task would start again at once.
                core.close(delivery.partition(), now);
            }
            core.putBack(delivery, now);
        }
    }
}
