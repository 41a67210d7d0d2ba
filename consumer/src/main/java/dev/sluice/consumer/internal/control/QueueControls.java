package dev.sluice.consumer.internal.control;

import dev.sluice.common.Fleet;
import dev.sluice.common.Pauses;
import dev.sluice.common.internal.wire.Control;
import dev.sluice.consumer.internal.engine.QueueDoor;
import dev.sluice.consumer.internal.schedule.Flow;
import dev.sluice.consumer.internal.threads.Clock;
import dev.sluice.consumer.internal.write.TopicWriter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Applies one queue's controls to the core, and takes part in sharing its rate. The queue stays paused until every
 * control that was given before the worker started has been read. Used by the {@link ControlReader}'s thread.
 */
public final class QueueControls {
    final Fleet fleet;
    final @Nullable RateShare rate;
    private final Controls controls;
    private final QueueDoor door;
    private final TopicWriter state;
    private final Clock clock;
    private final AtomicBoolean tookPartitions = new AtomicBoolean();
    private final List<String> newlyCancelled = new ArrayList<>();
    private boolean pausesChanged = true;
    private long position;
    /** Where the controls ended when the worker started, once that is known. */
    private long backlogEnd = Long.MAX_VALUE;

    private volatile boolean caughtUp;

    public QueueControls(Fleet fleet, Flow flow, Controls controls, QueueDoor door, TopicWriter state, Clock clock) {
        this.fleet = fleet;
        this.rate = flow.isLimited() ? new RateShare(flow.rate()) : null;
        this.controls = controls;
        this.door = door;
        this.state = state;
        this.clock = clock;
    }

    /** Any thread may ask. */
    public boolean isCaughtUp() {
        return caughtUp;
    }

    /** Any thread may ask. */
    public Pauses pauses() {
        return controls.pauses();
    }

    /** The attempts a second that this worker may start, or NaN with no limit. Any thread may ask. */
    public double rateShare() {
        return rate == null ? Double.NaN : rate.share();
    }

    /** Their retrying tasks may be among the cancelled. Any thread may call it, and then wakes the reader. */
    public void tookPartitions() {
        tookPartitions.set(true);
    }

    void backlogEndsAt(long offset) {
        backlogEnd = offset;
    }

    void readTo(long offset) {
        position = offset;
    }

    void hear(ConsumerRecord<byte[], byte[]> record) {
        Control control = controls.apply(record);
        pausesChanged |= control instanceof Control.Pause;
        if (control instanceof Control.Demand demand && rate != null) {
            rate.hear(demand, clock.millis());
        } else if (control instanceof Control.Cancel cancel && caughtUp) {
            newlyCancelled.add(cancel.id());
        }
    }

    /** Tells the core what has been heard since the last call. */
    void apply() {
        if (!caughtUp && position < backlogEnd) {
            return;
        }
        Collection<String> cancelled = tookPartitions.getAndSet(false) ? controls.cancelledIds() : newlyCancelled;
        if (!cancelled.isEmpty()) {
            door.cancelled(cancelled);
        }
        newlyCancelled.clear();
        if (pausesChanged) {
            door.pause(controls.pauses());
            pausesChanged = false;
        }
        caughtUp = true;
        if (rate != null) {
            shareRate(rate);
        }
    }

    /** Unheard, the other workers would leave its share unused for two seconds. */
    CompletableFuture<?> leave() {
        return rate == null ? CompletableFuture.completedFuture(null) : say(rate.farewell());
    }

    private void shareRate(RateShare share) {
        long now = clock.millis();
        if (share.isReportDue(now)) {
            var unused = say(share.report(door.takeRateUse(), now));
        }
        if (share.adjust(now)) {
            door.shareRate(share.share());
        }
    }

    private CompletableFuture<Long> say(Control.Demand demand) {
        long staleAt = clock.millis() + RateShare.ROUND_MILLIS;
        return state.send(demand.partition(), demand.key(), demand.value(), List.of(), () -> clock.millis() < staleAt);
    }
}
