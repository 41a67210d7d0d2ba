package dev.sluice.consumer.internal.fetch;

import dev.sluice.common.Fleet;
import dev.sluice.consumer.internal.commit.OwnedPartition;
import dev.sluice.consumer.internal.engine.QueueDoor;
import java.util.List;
import java.util.function.Supplier;

/**
 * A queue, as those who read for it see it.
 *
 * @param owned its partitions on this worker; any thread may ask, and the list is replaced when they change
 */
public record QueueSource(Fleet fleet, QueueDoor door, Supplier<List<OwnedPartition>> owned) {}
