package dev.sluice.admin;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Dead letters of one task type that died for one reason, with errors that differ only in ids and numbers.
 *
 * @param id names the group in filters, and is the same from one summary to the next
 * @param pattern the error with {@code #} for what varies
 * @param exampleId the id of the first of them
 */
public record ErrorGroup(
        String id,
        @Nullable String type,
        @Nullable String reason,
        String pattern,
        long count,
        Instant firstSeen,
        Instant lastSeen,
        String exampleId,
        String exampleError) {}
