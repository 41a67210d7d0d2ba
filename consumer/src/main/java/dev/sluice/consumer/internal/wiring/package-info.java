/** Puts a worker together, watches over it and takes it apart. */
package dev.sluice.consumer.internal.wiring;
