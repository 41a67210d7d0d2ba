package dev.sluice.admin.internal.deadletter;

import dev.sluice.admin.internal.log.LogReader;
import dev.sluice.admin.internal.log.LogReader.Span;
import dev.sluice.admin.internal.log.LogReader.Wanted;
import dev.sluice.common.Fleet;
import dev.sluice.common.internal.client.Clients;
import java.util.List;

/** Brings {@link Resolutions} up to date from a fleet's state topic, which must exist. Not thread-safe. */
final class StateReader implements AutoCloseable {
    static final int PARTITION = 0;

    private final LogReader log;
    private final Resolutions resolutions;

    StateReader(Clients clients, Fleet fleet, Resolutions resolutions) {
        this.log = new LogReader(clients, fleet.stateTopic());
        this.resolutions = resolutions;
    }

    /** Reads everything that was written before this call. */
    void catchUp() {
        readTo(log.stableEnds(List.of(PARTITION)).getOrDefault(PARTITION, 0L));
    }

    /** Reads everything below this offset. */
    void readTo(long end) {
        if (end <= resolutions.position()) {
            return;
        }
        log.start(List.of(new Span(PARTITION, resolutions.position(), end)), Wanted.ALL);
        log.forEach(resolutions::apply);
        resolutions.advanceTo(end);
    }

    @Override
    public void close() {
        log.close();
    }
}
