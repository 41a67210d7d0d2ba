/** Writes to a fleet's own topics, for as long as it takes. */
package dev.sluice.consumer.internal.write;
