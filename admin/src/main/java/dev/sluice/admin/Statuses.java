package dev.sluice.admin;

import dev.sluice.common.Fleet;
import dev.sluice.common.SluiceException;
import java.util.List;
import java.util.Map;

/**
 * Several fleets' statuses, in the order they were asked for.
 *
 * @param unreadable why, for each fleet that has no status
 */
public record Statuses(List<FleetStatus> read, Map<Fleet, SluiceException> unreadable) {}
