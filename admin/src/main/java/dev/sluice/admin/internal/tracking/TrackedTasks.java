package dev.sluice.admin.internal.tracking;

import dev.sluice.admin.Cancellation;
import dev.sluice.admin.NotFoundException;
import dev.sluice.admin.internal.control.Controls;
import dev.sluice.common.Fleet;
import dev.sluice.common.TaskStatus;
import dev.sluice.common.internal.client.Clients;
import dev.sluice.common.internal.text.Text;
import dev.sluice.common.internal.topics.Topics;
import dev.sluice.common.internal.tracking.TaskWatcher;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Tasks by id: what their reports and their fleet's cancellations say together. Thread-safe. */
public final class TrackedTasks implements AutoCloseable {
    private final Clients clients;
    private final Topics topics;
    private final Controls controls;
    private final TaskWatcher watcher;
    private final Digests digests = new Digests();
    private final Map<Fleet, ReportFinder> finders = new ConcurrentHashMap<>();

    public TrackedTasks(Clients clients, Topics topics, Controls controls) {
        this.clients = clients;
        this.topics = topics;
        this.controls = controls;
        this.watcher = new TaskWatcher(clients, topics, new CompletableFuture<Void>().defaultExecutor());
    }

    public Optional<TaskStatus> status(Fleet fleet, String id) {
        Text.checkName("a task's id", id);
        return reported(fleet, id)
                .or(() -> {
                    controls.requireFleet(fleet);
                    // Publishers report to the default fleet alone, but their tasks wait for every fleet.
                    return fleet.isDefault()
                            ? Optional.empty()
                            : reported(Fleet.of(fleet.queue()), id).map(task -> TaskStatus.queued(id, task.sent(), 0));
                })
                .map(task -> task.state().isFinal() ? task : task.givenCancellation(controls.cancelledAt(fleet, id)));
    }

    public CompletableFuture<TaskStatus> await(Fleet fleet, String id) {
        TaskStatus known = status(fleet, id).orElseThrow(() -> NotFoundException.task(fleet, id));
        if (known.state().isFinal()) {
            return CompletableFuture.completedFuture(known);
        }
        CompletableFuture<TaskStatus> end = watcher.watch(fleet, known);
        try {
            // It may have ended before the watch began.
            status(fleet, id).filter(task -> task.state().isFinal()).ifPresent(end::complete);
        } catch (RuntimeException e) {
            end.cancel(false);
            throw e;
        }
        return end;
    }

    public Cancellation cancel(Fleet fleet, String id) {
        TaskStatus task = status(fleet, id).orElse(null);
        if (task != null && task.state().isFinal()) {
            return new Cancellation(false, task);
        }
        Instant now = Instant.now();
        // Its publisher's clock may be ahead of this one.
        Instant at = task != null && task.sent().isAfter(now) ? task.sent() : now;
        controls.cancel(fleet, id, at);
        return new Cancellation(true, task == null ? null : task.givenCancellation(at));
    }

    @Override
    public void close() {
        watcher.close();
        finders.values().forEach(ReportFinder::close);
    }

    private Optional<TaskStatus> reported(Fleet fleet, String id) {
        return topics.describe(fleet.statusTopic())
                .map(topic -> finders.computeIfAbsent(fleet, f -> new ReportFinder(clients, topics, digests))
                        .find(topic, id));
    }
}
