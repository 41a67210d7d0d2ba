/**
 * One attempt, from record to outcome. {@code Router} gives a record its handler. {@code TypeHandler} checks the task
 * and calls the interceptors and the handler. {@code Decider} says what becomes of the task, {@code DecisionListener}s
 * log, count and report that, and {@code NextHome} writes what must be stored before the task counts as finished.
 */
package dev.sluice.consumer.internal.attempt;
