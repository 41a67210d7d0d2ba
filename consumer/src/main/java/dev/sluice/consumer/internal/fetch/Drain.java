package dev.sluice.consumer.internal.fetch;

import dev.sluice.consumer.CancelReason;
import dev.sluice.consumer.internal.schedule.Partition;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** The wait for some partitions' running tasks before they are let go. Those that outlast it are cancelled. */
final class Drain {
    /** How long a cancelled handler gets to stop before its key may start on another worker. */
    static final long GRACE_MILLIS = 3_000;

    private final Shared shared;
    private final Set<Partition> partitions;
    private final CancelReason reason;
    private final long cancelAt;
    private boolean cancelled;

    Drain(Shared shared, List<Holding> holdings, CancelReason reason, long cancelAt) {
        this.shared = shared;
        this.partitions = holdings.stream().map(holding -> holding.partition).collect(Collectors.toSet());
        this.reason = reason;
        this.cancelAt = cancelAt;
        close(shared, holdings);
    }

    /** Starts nothing more from these. */
    static void close(Shared shared, List<Holding> holdings) {
        shared.engine()
                .run(core -> holdings.forEach(
                        holding -> core.close(holding.partition, shared.clock().millis())));
    }

    boolean isOver() {
        long now = shared.clock().millis();
        if (now >= cancelAt && !cancelled) {
            cancelled = true;
            shared.engine().canceller().cancel(partitions::contains, reason);
        }
        return now >= cancelAt + GRACE_MILLIS
                || shared.engine().call(core -> partitions.stream().allMatch(p -> p.isDropped() || !p.isBusy()));
    }
}
