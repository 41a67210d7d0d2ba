/** Runs what the core schedules: threads, handlers, timeouts, and the verdict on each attempt. */
package dev.sluice.consumer.internal.engine;
