package dev.sluice.consumer.internal.process.jvm;

import dev.sluice.consumer.internal.attempt.RemoteFailure;
import dev.sluice.consumer.internal.attempt.Result;
import org.jspecify.annotations.Nullable;

/**
 * One line from a child JVM: the progress of an item of the request, a state that it saves or, with neither, its end.
 *
 * @param item its place in the request
 * @param save the state as JSON
 */
public record Report(
        int item,
        @Nullable Progress progress,
        @Nullable String save,
        @Nullable RemoteFailure failure,
        @Nullable Result result) {

    /** A child's first line, once its handlers are registered. */
    static final Report GREETING = new Report(-1, null, null, null, null);

    public record Progress(double fraction, @Nullable String message) {}
}
