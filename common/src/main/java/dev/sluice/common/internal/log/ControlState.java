package dev.sluice.common.internal.log;

import dev.sluice.common.FleetSettings;
import dev.sluice.common.Pauses;
import dev.sluice.common.TaskStatus;
import dev.sluice.common.internal.wire.Control;
import dev.sluice.common.internal.wire.Cutoff;
import dev.sluice.common.internal.wire.Envelope;
import dev.sluice.common.internal.wire.LogEnds.Stored;
import dev.sluice.common.internal.wire.Origin;
import dev.sluice.common.internal.wire.Report;
import dev.sluice.common.internal.wire.TaskHeaders;
import java.time.Instant;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * The pauses, settings and cancellations in force for one fleet: the fold over its state topic that workers and admins share. One
 * thread at a time applies records, and any may ask.
 */
public final class ControlState {
    /** A number that no cutoff has. */
    private static final long NO_CUTOFF = -1;

    private record Entry(Instant at, long cutoff, @Nullable Instant seen) {}

    private final Map<String, Entry> cancelled = new ConcurrentHashMap<>();
    private final Cutoffs cutoffs = new Cutoffs();
    private final Handovers handovers = new Handovers();
    private final Map<String, Uuid> topicIds = new ConcurrentHashMap<>();

    // Read for every task, so a plain answer is kept beside the map.
    private volatile boolean anyCancelled;
    private volatile Pauses pauses = Pauses.NONE;
    private volatile FleetSettings settings = FleetSettings.NONE;

    /** Takes in the next record, and returns what it says, or null if it is no control. */
    public @Nullable Control apply(ConsumerRecord<byte[], byte[]> record) {
        Control control = Control.parse(record).orElse(null);
        if (control == null) {
            handovers.apply(record.key(), record.value(), record.timestamp());
        }
        if (control instanceof Control.Cancel cancel) {
            apply(cancel);
        } else if (control instanceof Control.Pause pause) {
            pauses = pauses.with(pause.type(), pause.paused());
        } else if (control instanceof Control.Concurrency concurrency) {
            settings = new FleetSettings(concurrency.tasks(), settings.rate());
        } else if (control instanceof Control.Rate rate) {
            settings = new FleetSettings(settings.concurrency(), rate.perSecond());
        }
        return control;
    }

    private void apply(Control.Cancel cancel) {
        Instant at = cancel.at();
        if (at == null) {
            cancelled.remove(cancel.id());
        } else {
            long cutoff = cancel.cutoff().isKnown() ? cutoffs.add(cancel.cutoff()) : NO_CUTOFF;
            cancelled.put(cancel.id(), new Entry(at, cutoff, cancel.seen()));
        }
        anyCancelled = !cancelled.isEmpty();
        if (!anyCancelled) {
            cutoffs.clear();
        }
    }

    /** Notes the id of the queue or its delay topic, so that offsets in a deleted topic cancel nothing in its successor. */
    public void noteTopic(TopicDescription topic) {
        topicIds.put(topic.name(), topic.topicId());
    }

    public Handovers handovers() {
        return handovers;
    }

    public Pauses pauses() {
        return pauses;
    }

    public FleetSettings settings() {
        return settings;
    }

    /** A view, which changes as records are applied. */
    public Set<String> cancelledIds() {
        return Collections.unmodifiableSet(cancelled.keySet());
    }

    /** When the id was last cancelled, if that stands. */
    public @Nullable Instant cancelledAt(String id) {
        Entry entry = cancelled.get(id);
        return entry == null ? null : entry.at();
    }

    /** Whether a record of the queue, or a {@code forwarded} one of the fleet's own topics, is a cancelled task. */
    public boolean cancels(ConsumerRecord<?, ?> record, boolean forwarded) {
        Entry entry = anyCancelled ? cancelled.get(Envelope.idOf(record)) : null;
        if (entry == null || entry.at().plus(Control.CANCEL_LIFETIME).isBefore(Instant.now())) {
            return false;
        }
        Headers headers = record.headers();
        Envelope envelope = forwarded ? Envelope.ofForwarded(record) : Envelope.ofNew(record);
        Cutoff cutoff = cutoffs.get(entry.cutoff());
        Stored stored = cutoff.when(envelope.origin(), topicIds::get);
        if (stored != Stored.BEFORE && wasDelayed(headers, forwarded)) {
            // It may have been waiting in the delay topic. An older worker that moved it has not said where.
            stored = cutoff.when(Origin.parse(TaskHeaders.text(headers, TaskHeaders.ENTERED)), topicIds::get);
        }
        if (stored != Stored.UNKNOWN) {
            return stored == Stored.BEFORE;
        }
        Instant sent = TaskHeaders.instant(headers, TaskHeaders.SENT);
        return (sent != null ? sent : envelope.published()).toEpochMilli()
                <= entry.at().toEpochMilli();
    }

    /** What a tracked task reads as, given the cancellation of its id if there is one. */
    public TaskStatus statusOf(Report report) {
        Entry entry = cancelled.get(report.status().id());
        return entry == null
                ? report.status()
                : report.given(
                        new Control.Cancel(report.status().id(), entry.at(), cutoffs.get(entry.cutoff()), entry.seen()),
                        topicIds::get);
    }

    /** A retry has a new due time or none, but keeps {@code sluice-sent}, which only delayed and tracked tasks have. */
    private static boolean wasDelayed(Headers headers, boolean forwarded) {
        return headers.lastHeader(TaskHeaders.ENTERED) != null
                || (forwarded
                        ? headers.lastHeader(TaskHeaders.SENT) != null && headers.lastHeader(TaskHeaders.TRACK) == null
                        : headers.lastHeader(TaskHeaders.DUE) != null);
    }
}
