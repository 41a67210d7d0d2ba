package dev.sluice.admin;

import dev.sluice.admin.deadletter.DeadLetterCounter;
import dev.sluice.admin.deadletter.DeadLetterStore;
import dev.sluice.admin.status.FleetFinder;
import dev.sluice.admin.status.StatusReader;
import dev.sluice.common.Fleet;
import dev.sluice.common.KafkaConnection;
import dev.sluice.common.SluiceException;
import dev.sluice.common.client.Clients;
import dev.sluice.common.topics.Topics;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.admin.Admin;

/**
 * Inspects queues and resolves their dead letters, using Kafka alone: no worker has to be up. Thread-safe. Reading
 * creates no topic, and every failure is a {@link SluiceException}.
 */
public final class SluiceAdmin implements AutoCloseable {
    private final Clients clients;
    private final Admin admin;
    private final Topics topics;
    private final StatusReader status;
    private final Map<Fleet, DeadLetterCounter> counters = new ConcurrentHashMap<>();

    private SluiceAdmin(Clients clients) {
        this.clients = clients;
        this.admin = clients.connectAdmin();
        this.topics = new Topics(admin);
        this.status = new StatusReader(clients, admin);
    }

    /** Fails within seconds if the cluster cannot be reached. */
    public static SluiceAdmin connect(KafkaConnection kafka) {
        return new SluiceAdmin(new Clients(kafka));
    }

    /**
     * Creates whichever of the fleet's topics are missing.
     *
     * @return how many partitions the queue has; one that exists keeps its own number
     */
    public int create(Fleet fleet, int partitions) {
        return topics.ensureFleet(fleet, partitions).partitions().size();
    }

    /** Every queue and fleet in the cluster, by queue and then with the default fleet first. */
    public List<Fleet> fleets() {
        return new FleetFinder(admin).find();
    }

    /**
     * What the fleet's latest commits say, which is about a second behind its workers.
     *
     * @throws NotFoundException if there is no such queue or fleet
     */
    public FleetStatus status(Fleet fleet) {
        return status.read(
                fleet,
                () -> counters.computeIfAbsent(fleet, f -> new DeadLetterCounter(clients, topics, f))
                        .count());
    }

    /**
     * Whether there was a moment during this call when no task was ready, running, retrying or delayed. Dead letters
     * do not count. It reads offsets only, so it can be called several times a second.
     *
     * @throws NotFoundException if there is no such queue
     */
    public boolean isEmpty(Fleet fleet) {
        return status.isEmpty(fleet);
    }

    /** A view of the fleet's dead letters, which works until this is closed. */
    public DeadLetters deadLetters(Fleet fleet) {
        return new DeadLetters(new DeadLetterStore(clients, admin, fleet));
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }
}
