package dev.sluice.consumer.internal.control;

import dev.sluice.common.internal.wire.Control;
import dev.sluice.consumer.internal.engine.QueueDoor;
import dev.sluice.consumer.internal.threads.Clock;
import dev.sluice.consumer.internal.write.TopicWriter;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one queue to its fleet's rate limit, which can come, change and go while the worker runs. With no limit it
 * neither writes nor reads demands. Used by the control reader's thread, but for {@link #share}.
 */
final class FleetRate {
    private final double configured;
    private final QueueDoor door;
    private final TopicWriter state;
    private final Clock clock;

    /** Null while there is no limit. */
    private volatile @Nullable RateShare sharing;

    /** @param configured the limit while none is set, which may be infinite */
    FleetRate(double configured, QueueDoor door, TopicWriter state, Clock clock) {
        this.configured = configured;
        this.door = door;
        this.state = state;
        this.clock = clock;
    }

    /** With null, the configured limit holds. */
    void set(@Nullable Double perSecond) {
        double rate = perSecond == null ? configured : perSecond;
        RateShare current = sharing;
        if (Double.isInfinite(rate)) {
            if (current != null) {
                var unused = leave();
                sharing = null;
                door.shareRate(rate);
            }
        } else if (current == null) {
            sharing = new RateShare(rate);
            door.shareRate(0);
        } else {
            current.limit(rate);
        }
    }

    boolean isLimited() {
        return sharing != null;
    }

    /** The attempts a second that this worker may start, or NaN with no limit. Any thread may ask. */
    double share() {
        RateShare current = sharing;
        return current == null ? Double.NaN : current.share();
    }

    /** Where to begin reading demands, or -1 if there is nothing to read yet. */
    long demandsFrom() {
        RateShare current = sharing;
        return current == null ? -1 : current.firstOffset();
    }

    void hear(Control.Demand demand) {
        RateShare current = sharing;
        if (current != null) {
            current.hear(demand, clock.millis());
        }
    }

    /** Says what this worker could use if that is due, and tells the core of a new share. */
    void step() {
        RateShare current = sharing;
        if (current == null) {
            return;
        }
        long now = clock.millis();
        if (current.isReportDue(now)) {
            var unused = say(current.report(door.takeRateUse(), now))
                    .thenAccept(offset -> current.stored(offset, clock.millis()));
        }
        if (current.adjust(now)) {
            door.shareRate(current.share());
        }
    }

    /** Unheard, the other workers would leave its share unused for two seconds. */
    CompletableFuture<?> leave() {
        RateShare current = sharing;
        return current == null ? CompletableFuture.completedFuture(null) : say(current.farewell());
    }

    private CompletableFuture<Long> say(Control.Demand demand) {
        long staleAt = clock.millis() + RateShare.ROUND_MILLIS;
        return state.send(demand.partition(), demand.key(), demand.value(), List.of(), () -> clock.millis() < staleAt);
    }
}
