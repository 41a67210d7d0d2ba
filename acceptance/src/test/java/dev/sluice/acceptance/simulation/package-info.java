/**
 * Fleets of workers on one thread and a simulated clock, where everything follows from a seed.
 *
 * <p>The core, the engine, attempts and their decisions, commits, leases, releases, restores and fences are the product's own
 * code. The broker, the group's rebalances, the readers, the producer and the threads are modelled here. The history is
 * judged by {@link dev.sluice.acceptance.history.Checker}.
 */
package dev.sluice.acceptance.simulation;
