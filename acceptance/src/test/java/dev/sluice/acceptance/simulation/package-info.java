/**
 * Several workers over the real scheduling core, on one thread and a simulated clock. Everything follows from a seed.
 *
 * <p>A {@code Scenario} draws the settings, {@code Workload}, {@code Faults} and an {@code Operator} fill the timeline,
 * and a {@code Topic} plays the broker for one queue. A {@code Node} drives the core as the engine does, and its
 * {@code Member}s as the Kafka adapters do. The history checker judges the promises; what only the core's own state
 * shows is checked where it happens, with {@code World.require}: most of it in {@code Starts} and {@code Turnstile}.
 *
 * <p>A new feature adds its settings to {@code Scenario} or {@code Flow}, what a task carries to {@code Entry}, what an
 * operator does to {@code Operator}, its invariant to {@code Starts}, and a {@code Rare} path that the seeds must reach.
 */
package dev.sluice.acceptance.simulation;
