package dev.sluice.consumer.internal.fetch;

import dev.sluice.common.Fleet;
import dev.sluice.common.SluiceException;
import dev.sluice.common.internal.client.Clients;
import dev.sluice.common.internal.client.KafkaErrors;
import dev.sluice.consumer.internal.threads.Service;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.GroupAuthorizationException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Publishers leave delayed tasks in the default fleet's delay topic, and that fleet may have no workers. So once the
 * topic exists, every other fleet's workers help to move it.
 */
final class GuestMover extends Service {
    private static final long LOOK_MILLIS = 1_000;
    private static final long REFUSED_MILLIS = 60_000;
    private static final Logger LOG = LoggerFactory.getLogger(GuestMover.class);

    private final Shared shared;
    private final Fleet guest;
    private final Fleet host;
    private @Nullable Outboxes outboxes;
    private @Nullable DelayMover mover;
    private boolean warned;

    GuestMover(Shared shared, Fleet guest) {
        super("sluice-await-delays-" + guest.queue(), shared.supervisor());
        this.shared = shared;
        this.guest = guest;
        this.host = Fleet.of(guest.queue());
    }

    @Override
    protected void step() {
        if (mover != null) {
            rest(Trimmer.EVERY_MILLIS);
            if (!isStopped()) {
                Trimmer.trim(shared.admin(), host.delayGroup(), host.delayTopic());
            }
        } else if (mayMove()) {
            outboxes = new Outboxes(shared, host, () -> {});
            mover = new DelayMover(shared, host, guest, outboxes);
            mover.subscribe();
            mover.start();
        }
    }

    @Override
    protected void cleanUp() {
        if (mover == null || outboxes == null) {
            return;
        }
        mover.drain();
        try {
            mover.join(DelayMover.LAST_COMMIT);
        } catch (InterruptedException e) {
            // The worker will wait no longer.
        } finally {
            mover.stop();
            mover.interrupt();
            outboxes.close();
        }
    }

    /** Rests before it says no. A fleet that is kept out of the default fleet's topics and group leaves them alone. */
    private boolean mayMove() {
        long rest = LOOK_MILLIS;
        try {
            if (shared.topics().describe(host.delayTopic()).isPresent()) {
                shared.topics().checkOwner(host);
                var commits = shared.admin().listConsumerGroupOffsets(host.delayGroup());
                Clients.await("use group " + host.delayGroup(), commits.partitionsToOffsetAndMetadata());
                return !isStopped();
            }
        } catch (SluiceException e) {
            rest = KafkaErrors.causedBy(e, AuthorizationException.class) ? REFUSED_MILLIS : rest;
            if (e.getCause() instanceof GroupAuthorizationException && !warned) {
                warned = true;
                LOG.warn("{}; delayed tasks reach this fleet only while the default fleet runs", e.getMessage());
            }
        }
        rest(rest);
        return false;
    }
}
