package dev.sluice.acceptance.history;

import static dev.sluice.acceptance.history.WorkerTrace.NEVER;
import static java.util.concurrent.TimeUnit.MICROSECONDS;

import dev.sluice.acceptance.history.Event.Order;
import dev.sluice.acceptance.history.Event.Outcome;
import dev.sluice.acceptance.history.Report.Breach;
import dev.sluice.acceptance.history.TaskTrace.KeyTrace;
import dev.sluice.acceptance.history.TaskTrace.State;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Judges a history against Sluice's promises. Give it the events in order of time, then call {@link #finish}. It keeps
 * under 100 bytes per task and nothing per event.
 *
 * <p>Only a kill or a freeze excuses anything, and only for that worker's attempts that were running or had ended since
 * its last commit. Each of those may start once more, with its attempt count set back, and one that is still running
 * may overlap its successor on another worker.
 */
public final class Checker implements Consumer<Event> {
    private record Run(WorkerTrace worker, TaskTrace task, long startedAt) {}

    private final Rules rules;
    private final Report report = new Report();
    private final List<TaskTrace> tasks = new ArrayList<>();
    private final Map<Long, KeyTrace> keys = new HashMap<>();
    private final Map<String, WorkerTrace> workers = new HashMap<>();
    /** By key, or by task for an unordered one. */
    private final Map<Object, List<Run>> running = new HashMap<>();

    /** Until when a task may have had to wait, for a slot or because of a fault. */
    private long excusedUntil;

    public Checker(Rules rules) {
        this.rules = rules;
    }

    @Override
    public void accept(Event event) {
        excuseWaits(event);
        if (event instanceof Event.Published published) {
            publish(published);
        } else if (event instanceof Event.Started started) {
            start(started, task(started.task()), worker(started.worker()));
        } else if (event instanceof Event.Ended ended) {
            end(ended, task(ended.task()), worker(ended.worker()));
        } else if (event instanceof Event.DeadLettered dead) {
            TaskTrace task = task(dead.task());
            report.deadLetters += task.death == null ? 1 : 0;
            task.death = dead.reason();
            rehome(task, dead.at(), task.state == State.OVER);
        } else if (event instanceof Event.Moved moved) {
            TaskTrace task = task(moved.task());
            rehome(task, moved.at(), task.state != State.RUNNING);
        } else if (event instanceof Event.Duplicated duplicated) {
            task(duplicated.task()).duplicated = true;
        } else if (event instanceof Event.Killed killed) {
            fault(killed.worker(), killed.at()).gone = true;
            if (killed.culprit() != Event.NO_TASK) {
                task(killed.culprit()).killer = true;
            }
        } else if (event instanceof Event.Frozen frozen) {
            fault(frozen.worker(), frozen.at());
        } else if (event instanceof Event.Thawed thawed) {
            WorkerTrace worker = worker(thawed.worker());
            worker.lateUntil = thawed.at() + MICROSECONDS.convert(rules.startLag());
            worker.faultEnded(worker.lateUntil);
        } else if (event instanceof Event.Stopped stopped) {
            worker(stopped.worker()).gone = true;
        } else if (event instanceof Event.Committed commit) {
            worker(commit.worker()).committed(commit.partition(), commit.asOf());
        } else if (event instanceof Event.Buffered buffered
                && (buffered.tasks() > rules.bufferTasks() || buffered.bytes() > rules.bufferBytes())) {
            report.add(Breach.BUFFER, buffered::toString);
        }
    }

    /** @param empty whether the fleet, given time without faults, came to say that nothing is left */
    public Report finish(boolean empty) {
        for (TaskTrace task : tasks) {
            if (task != null && task.acknowledged && !task.finished) {
                report.add(empty ? Breach.LOST : Breach.STUCK, task::toString);
            } else if (task != null && task.death != null && !task.hasEarnedDeath()) {
                report.add(Breach.ATTEMPTS, () -> task + " was dead-lettered as " + task.death.label());
            }
        }
        if (!empty && report.count(Breach.STUCK) == 0) {
            report.add(Breach.STUCK, () -> "every task has finished, but the queue never showed as empty");
        }
        return report;
    }

    private void excuseWaits(Event event) {
        if (event instanceof Event.Killed || event instanceof Event.Thawed) {
            excusedUntil = Math.max(
                    excusedUntil,
                    event.at() + MICROSECONDS.convert(rules.promptness().recovery()));
        } else if (event instanceof Event.Ended ended
                && worker(ended.worker()).running >= rules.promptness().slots()) {
            excusedUntil = Math.max(excusedUntil, event.at());
        }
    }

    private void checkWait(Event.Started event, TaskTrace task) {
        long readyAt = Math.max(Math.max(task.publishedAt, task.key.movedAt), excusedUntil);
        if (event.at() - readyAt > MICROSECONDS.convert(rules.promptness().longestWait())
                && workers.values().stream()
                        .noneMatch(worker -> worker.isFaulty()
                                || (!worker.gone
                                        && worker.running >= rules.promptness().slots()))) {
            report.add(Breach.IDLE, () -> event + " was ready from " + readyAt);
        }
    }

    private void publish(Event.Published event) {
        while (tasks.size() <= event.task()) {
            tasks.add(null);
        }
        KeyTrace key = event.order() == Order.NONE ? null : keys.computeIfAbsent(event.key(), KeyTrace::new);
        TaskTrace task = new TaskTrace(event, key, (int) report.tasks++);
        if (tasks.set(event.task(), task) != null) {
            throw new IllegalArgumentException("task " + event.task() + " was published twice");
        }
        if (task.inOrder && task.acknowledged) {
            if (key.first == null) {
                key.first = task;
            } else {
                key.last.next = task;
            }
            key.last = task;
        }
    }

    private void start(Event.Started event, TaskTrace task, WorkerTrace worker) {
        report.attempts++;
        task.highestAttempt = Math.max(task.highestAttempt, event.attempt());
        List<Run> beside = running.computeIfAbsent(laneOf(task), lane -> new ArrayList<>(1));
        beside.removeIf(run -> run.worker().gone);
        if (event.at() < worker.lateUntil && isOvertaken(task, worker)) {
            task.lateAttempt = event.attempt();
            report.allowedOverlaps++;
        } else {
            if (!mayExistTwice(task)) {
                checkOverlap(event, worker, beside);
                checkAttempt(event, task);
            }
            if (task.inOrder) {
                checkOrder(event, task);
            }
            if (task.inOrder && task.state == State.NEW) {
                checkWait(event, task);
            }
            task.state = State.RUNNING;
            task.worker = worker;
            task.attempt = event.attempt();
            task.startedAt = event.at();
            task.endedAt = NEVER;
        }
        beside.add(new Run(worker, task, event.at()));
        worker.running++;
    }

    /** Whether another worker has started the task since this one froze. */
    private static boolean isOvertaken(TaskTrace task, WorkerTrace worker) {
        return task.worker != null && task.worker != worker && task.startedAt >= worker.frozenAt;
    }

    private boolean mayExistTwice(TaskTrace task) {
        return task.duplicated
                || (rules.retriesMove()
                        && task.key == null
                        && task.firstRetriedAt != NEVER
                        && workers.values().stream().anyMatch(worker -> worker.isFaultySince(task.firstRetriedAt)));
    }

    private void checkOverlap(Event.Started event, WorkerTrace worker, List<Run> beside) {
        for (Run run : beside) {
            if (run.worker() != worker && run.worker().isFaultySince(run.startedAt())) {
                report.allowedOverlaps++;
            } else {
                report.add(
                        Breach.OVERLAPPING,
                        () -> event + " while task " + run.task().number + " runs on " + run.worker().name);
            }
        }
    }

    private void checkAttempt(Event.Started event, TaskTrace task) {
        boolean doubt = task.isInDoubt();
        if (task.state == State.OVER && !doubt) {
            report.add(Breach.REPEATED, () -> event + " after " + task);
            return;
        }
        report.allowedRepeats += task.state == State.OVER ? 1 : 0;
        int expected = task.attempt + (task.state == State.FAILED ? 1 : 0);
        // What looked like a late start may have been a real one, by a worker that soon had its partition back.
        int highest = Math.min(Math.max(expected, task.lateAttempt + 1), rules.maxAttempts());
        if (event.attempt() > highest || (event.attempt() < expected && !doubt)) {
            report.add(Breach.ATTEMPTS, () -> event + " after " + task);
        }
    }

    private void checkOrder(Event.Started event, TaskTrace task) {
        KeyTrace key = task.key;
        while (key.first != null && key.first.finished) {
            key.first = key.first.next;
        }
        TaskTrace before = key.lastStarted;
        if (key.first != null && key.first.rank < task.rank) {
            report.add(Breach.OUT_OF_ORDER, () -> event + " before the end of " + key.first);
        } else if (before != null && before.rank > task.rank && !before.isInDoubt()) {
            report.add(Breach.OUT_OF_ORDER, () -> event + " after the later " + before);
        }
        key.lastStarted = task;
    }

    private void end(Event.Ended event, TaskTrace task, WorkerTrace worker) {
        running.computeIfPresent(laneOf(task), (lane, runs) -> {
            for (Run run : runs) {
                if (run.worker() == worker
                        && run.task() == task
                        && event.outcome() == Outcome.REVOKED
                        && !worker.isFaultySince(run.startedAt())) {
                    report.add(Breach.CANCELLED, event::toString);
                }
            }
            runs.removeIf(run -> run.worker() == worker && run.task() == task);
            return runs.isEmpty() ? null : runs;
        });
        worker.running--;
        moved(task, event.at());
        Outcome outcome = event.outcome() == Outcome.REVOKED ? Outcome.INTERRUPTED : event.outcome();
        task.finished |= outcome == Outcome.SUCCEEDED;
        task.rejected |= outcome == Outcome.REJECTED;
        task.exhausted |= outcome == Outcome.FAILED && task.highestAttempt >= rules.maxAttempts();
        if (outcome == Outcome.FAILED || outcome == Outcome.INTERRUPTED) {
            task.firstRetriedAt = Math.min(task.firstRetriedAt, event.at());
        }
        // An attempt that was overtaken changes nothing for its successor.
        if (task.worker == worker && task.state == State.RUNNING) {
            task.state = outcome == Outcome.INTERRUPTED
                    ? State.INTERRUPTED
                    : outcome == Outcome.FAILED && task.attempt < rules.maxAttempts() ? State.FAILED : State.OVER;
            // No commit can cover a last attempt until its dead letter is written.
            task.endedAt = task.state == State.OVER && !task.finished ? NEVER : event.at();
        }
    }

    /** The task has its next home. If that ends its latest attempt's work, only a commit after now can say so. */
    private static void rehome(TaskTrace task, long at, boolean endsLatest) {
        moved(task, at);
        task.finished = true;
        if (endsLatest && !task.isInDoubt()) {
            task.state = State.OVER;
            task.endedAt = at;
        }
    }

    private static void moved(TaskTrace task, long at) {
        if (task.key != null) {
            task.key.movedAt = at;
        }
    }

    private WorkerTrace fault(String name, long at) {
        report.faults++;
        WorkerTrace worker = worker(name);
        worker.frozenAt = at;
        worker.faultBegan(at - MICROSECONDS.convert(rules.commitWindow()));
        return worker;
    }

    private static Object laneOf(TaskTrace task) {
        return task.key == null ? task : task.key;
    }

    private WorkerTrace worker(String name) {
        return workers.computeIfAbsent(name, WorkerTrace::new);
    }

    private TaskTrace task(int number) {
        if (number >= tasks.size() || tasks.get(number) == null) {
            throw new IllegalArgumentException("task " + number + " occurs before its Published event");
        }
        return tasks.get(number);
    }
}
