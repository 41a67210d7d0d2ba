package dev.sluice.admin;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A partition's first unfinished task, which a worker has read and its commit cannot pass.
 *
 * @param key cut to 200 characters; one that is not UTF-8 reads {@code base64:...}
 * @param age since it was written to its topic
 */
public record HoldingTask(
        String id, @Nullable String type, @Nullable String key, Duration age) {}
