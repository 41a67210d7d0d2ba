/** What runs inside a child JVM, and the messages that it exchanges with its worker. */
package dev.sluice.consumer.internal.process.jvm;
