package dev.sluice.admin;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One result of {@link SluiceAdmin#diagnose}.
 *
 * @param check connection, topics, permissions, replication, size, retention or workers
 * @param fix what to do about it; null if all is well
 */
public record Finding(
        String check, Level level, String message, @Nullable String fix) {

    public enum Level {
        OK,
        /** It works today, but is at risk or could not be checked. */
        WARN,
        /** Tasks cannot move, or are being lost. */
        FAIL;

        /** The spelling in JSON and the CLI. */
        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
