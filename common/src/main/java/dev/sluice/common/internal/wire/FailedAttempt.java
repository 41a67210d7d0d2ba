package dev.sluice.common.internal.wire;

import dev.sluice.common.internal.text.ErrorText;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One line of a task's history, which keeps the first failure and the latest few. */
public record FailedAttempt(int attempt, Instant at, String error) {
    private static final int KEPT = 5;

    public FailedAttempt {
        error = ErrorText.line(error, ErrorText.BRIEF);
    }

    /** The history with more failures at its end. */
    public static List<FailedAttempt> append(List<FailedAttempt> history, List<FailedAttempt> more) {
        List<FailedAttempt> all = new ArrayList<>(history);
        all.addAll(more);
        if (all.size() > KEPT) {
            all.subList(1, all.size() - KEPT + 1).clear();
        }
        return List.copyOf(all);
    }

    static String format(List<FailedAttempt> history) {
        return history.stream().map(f -> f.attempt + " " + f.at + " " + f.error).collect(Collectors.joining("\n"));
    }

    /** Leaves out damaged lines. */
    static List<FailedAttempt> parse(@Nullable String text) {
        if (text == null) {
            return List.of();
        }
        List<FailedAttempt> history = new ArrayList<>();
        for (String line : text.split("\n")) {
            String[] fields = line.split(" ", 3);
            Instant at = fields.length == 3 ? TaskHeaders.parseInstant(fields[1]) : null;
            if (at != null && fields[0].matches("\\d{1,9}")) {
                history.add(new FailedAttempt(Integer.parseInt(fields[0]), at, fields[2]));
            }
        }
        return append(List.of(), history);
    }
}
