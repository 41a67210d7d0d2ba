package dev.sluice.bench;

import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** Prints tables that can be pasted into a page. */
final class Markdown {
    private Markdown() {}

    static void table(List<String> heading, List<List<String>> rows) {
        System.out.println(line(heading));
        System.out.println("|" + String.join("", Collections.nCopies(heading.size(), "---|")));
        rows.forEach(row -> System.out.println(line(row)));
        System.out.println();
    }

    static String number(double value, int decimals) {
        return String.format(Locale.ROOT, "%,." + decimals + "f", value);
    }

    private static String line(List<String> cells) {
        return "| " + String.join(" | ", cells) + " |";
    }
}
