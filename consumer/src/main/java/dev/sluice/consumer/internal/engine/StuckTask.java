package dev.sluice.consumer.internal.engine;

import java.util.List;
import java.util.function.Supplier;

/** An attempt that goes on although it was cancelled {@code forMillis} ago. */
public record StuckTask(String task, long forMillis, Supplier<List<StackTraceElement>> stack) {}
