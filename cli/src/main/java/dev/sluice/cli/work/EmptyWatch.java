package dev.sluice.cli.work;

import dev.sluice.admin.SluiceAdmin;
import dev.sluice.common.Fleet;
import dev.sluice.common.KafkaConnection;
import dev.sluice.common.SluiceException;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Waits for queues to hold no task. Like the worker, it outlasts a broker that is away. */
record EmptyWatch(KafkaConnection kafka, List<Fleet> fleets) {
    private static final Logger LOG = LoggerFactory.getLogger(EmptyWatch.class);
    private static final long INTERVAL_MILLIS = 100;
    private static final long AFTER_FAILURE_MILLIS = 5000;

    void await() throws InterruptedException {
        while (true) {
            try (SluiceAdmin admin = SluiceAdmin.connect(kafka)) {
                // A task of one queue can publish to another that was looked at just before, so several get two looks.
                while (!(allEmpty(admin) && (fleets.size() == 1 || allEmpty(admin)))) {
                    Thread.sleep(INTERVAL_MILLIS);
                }
                return;
            } catch (SluiceException e) {
                if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
                LOG.warn("cannot tell yet whether the queue is empty: {}", e.getMessage());
                Thread.sleep(AFTER_FAILURE_MILLIS);
            }
        }
    }

    private boolean allEmpty(SluiceAdmin admin) {
        return fleets.stream().allMatch(admin::isEmpty);
    }
}
