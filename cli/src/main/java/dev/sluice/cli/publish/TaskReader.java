package dev.sluice.cli.publish;

import dev.sluice.common.Task;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads tasks one at a time, and never waits for more input than the next task needs. */
interface TaskReader {
    /** The largest value or line. A topic's own limit is usually lower. */
    int MAX_BYTES = 16 << 20;

    String TOO_LARGE =
            "it is larger than the limit of " + (MAX_BYTES >> 20) + " MiB; publish a reference to the data instead";

    /** Null at the end. Throws {@link IllegalArgumentException} for input that is no task. */
    @Nullable
    Task<byte[]> next() throws IOException;

    /** Where the latest task or fault is, such as "line 3". */
    String position();

    /** The line on which the latest task or fault starts, from 1. */
    long line();
}
