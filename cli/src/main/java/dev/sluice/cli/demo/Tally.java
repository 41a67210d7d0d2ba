package dev.sluice.cli.demo;

import dev.sluice.common.internal.text.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Counts the attempts that the workers report, and words the notable ones. Thread-safe. */
final class Tally {
    private final Map<Integer, Long> failedAt = new HashMap<>();
    private final List<String> news = new ArrayList<>();
    private int done;
    private int failed;
    private int rejected;

    /** Takes a line from {@link Thumbnails}, and ignores any other. */
    synchronized void accept(String line) {
        if (!line.matches("[a-z]+ \\d+ \\d+")) {
            return;
        }
        String[] words = line.split(" ");
        int photo = Integer.parseInt(words[1]);
        String attempt = Photos.name(photo) + ": attempt " + words[2] + waitBefore(photo);
        switch (words[0]) {
            case Thumbnails.FAILED -> {
                failed++;
                failedAt.put(photo, System.nanoTime());
                news.add(attempt + " failed with 503; backing off");
            }
            case Thumbnails.REJECTED -> {
                rejected++;
                news.add(Photos.name(photo) + ": corrupt, so it is dead-lettered with no retry");
            }
            default -> {
                done++;
                if (failedAt.remove(photo) != null) {
                    news.add(attempt + " succeeded");
                }
            }
        }
    }

    synchronized List<String> takeNews() {
        List<String> taken = List.copyOf(news);
        news.clear();
        return taken;
    }

    synchronized int done() {
        return done;
    }

    synchronized int failed() {
        return failed;
    }

    synchronized int rejected() {
        return rejected;
    }

    private String waitBefore(int photo) {
        Long since = failedAt.get(photo);
        return since == null ? "" : ", " + Durations.format(Duration.ofNanos(System.nanoTime() - since)) + " later,";
    }
}
