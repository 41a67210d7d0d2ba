package dev.sluice.cli.dlq;

import dev.sluice.common.internal.text.Durations;
import dev.sluice.common.internal.text.ErrorText;
import dev.sluice.common.internal.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Parts of dead letters as people read them. */
final class Cells {
    static final int NAME_WIDTH = 32;
    private static final int ERROR_WIDTH = 140;

    private Cells() {}

    static String count(long letters) {
        return String.format(Locale.ROOT, "%,d dead letter%s", letters, letters == 1 ? "" : "s");
    }

    static String ago(Instant time) {
        Duration age = Duration.between(time, Instant.now());
        return age.toSeconds() < 1 ? "now" : Durations.format(age) + " ago";
    }

    static @Nullable String error(String error) {
        return error.isEmpty() ? null : ErrorText.cut(error, ERROR_WIDTH);
    }

    /** Null, which a table shows as a dash, if there is no text. */
    static @Nullable String cut(@Nullable String text, int width) {
        return text == null || text.isEmpty() ? null : Text.cap(text, width);
    }
}
