package dev.sluice.admin;

import dev.sluice.common.Fleet;
import dev.sluice.common.SluiceException;
import dev.sluice.common.text.Text;

/** The queue, fleet or dead letter that was asked for does not exist. */
public final class NotFoundException extends SluiceException {
    private static final long serialVersionUID = 1L;

    private NotFoundException(String message) {
        super(message);
    }

    public static NotFoundException queue(Fleet fleet) {
        return new NotFoundException(
                "there is no queue " + Text.quote(fleet.queue()) + "; \"sluice status\" lists the queues");
    }

    public static NotFoundException fleet(Fleet fleet) {
        return new NotFoundException("queue " + Text.quote(fleet.queue()) + " has no fleet with group "
                + Text.quote(fleet.group()) + "; \"sluice status " + fleet.queue() + "\" lists its fleets");
    }
}
