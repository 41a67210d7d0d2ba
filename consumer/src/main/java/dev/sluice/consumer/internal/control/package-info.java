/** What operators and other workers tell a fleet through its state topic: pauses, cancellations and rate shares. */
package dev.sluice.consumer.internal.control;
