package dev.sluice.bench.chart;

import dev.sluice.bench.systems.Contender;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** An SVG with a panel of bars for each workload. It has no background, and its colours suit light and dark ones. */
final class Bars {
    private static final int COLUMNS = 2;
    private static final int PANEL_WIDTH = 480;
    private static final int NAME_WIDTH = 182;
    private static final int BAR_WIDTH = 175;
    private static final int LINE = 20;
    private static final String STYLE = """
            text { font: 12px system-ui, sans-serif; fill: #767d87 }
            .heading { font-size: 14px; font-weight: bold }
            .peer rect { fill: #8b929c }
            .limit rect { fill: none; stroke: #8b929c; stroke-dasharray: 3 2 }
            .sluice rect, .sluice text { fill: #2f7de1; font-weight: bold }
            """;

    private final StringBuilder shapes = new StringBuilder();

    private Bars() {}

    static String draw(List<List<Score>> workloads) {
        Bars bars = new Bars();
        int top = LINE;
        for (int first = 0; first < workloads.size(); first += COLUMNS) {
            List<List<Score>> panels = workloads.subList(first, Math.min(first + COLUMNS, workloads.size()));
            for (int column = 0; column < panels.size(); column++) {
                bars.panel(panels.get(column), column * PANEL_WIDTH, top);
            }
            top += LINE * (panels.stream().mapToInt(List::size).max().orElseThrow() + 2);
        }
        return String.format(Locale.ROOT, """
                <svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %1$d %2$d" role="img">
                <title>Sluice beside its peers. Each workload has its own scale.</title>
                <style>
                %s</style>
                %s</svg>
                """, COLUMNS * PANEL_WIDTH, top - LINE, STYLE, bars.shapes);
    }

    private void panel(List<Score> scores, int left, int top) {
        add(
                "<text x='%d' y='%d'><tspan class='heading'>%s</tspan><tspan dx='8'>%s</tspan></text>",
                left + 4,
                top,
                scores.get(0).workload().replace("&", "&amp;").replace("<", "&lt;"),
                scores.stream().anyMatch(Score::isLatency) ? "p50 / p99, shorter is better" : "tasks a second");
        double longest = scores.stream().mapToDouble(Score::value).max().orElseThrow();
        int y = top;
        for (Score score : scores.stream()
                .sorted(Comparator.comparing(one -> !one.isLimit()))
                .toList()) {
            y += LINE;
            double width = score.failed() ? 0 : Math.max(1, BAR_WIDTH * score.value() / longest);
            int start = left + NAME_WIDTH;
            add("<g class='%s'>", score.system() == Contender.SLUICE ? "sluice" : score.isLimit() ? "limit" : "peer");
            add("<text x='%d' y='%d' text-anchor='end'>%s</text>", start - 6, y, Score.title(score.system()));
            add("<rect x='%d' y='%d' width='%.1f' height='14'/>", start, y - 11, width);
            add("<text x='%.1f' y='%d'>%s</text></g>", start + width + 6, y, score.label());
        }
    }

    @SuppressWarnings("AnnotateFormatMethod") // That annotation is not on the class path.
    private void add(String format, Object... values) {
        shapes.append(String.format(Locale.ROOT, format, values)).append('\n');
    }
}
