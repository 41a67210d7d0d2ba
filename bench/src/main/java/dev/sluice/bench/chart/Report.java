package dev.sluice.bench.chart;

import static java.util.Comparator.comparingDouble;

import dev.sluice.bench.systems.Contender;
import dev.sluice.common.internal.text.Text;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The rows of {@code bench/run --json}, as a chart and as a table. */
public final class Report {
    private static final List<Contender> SYSTEMS =
            List.of(Contender.SLUICE, Contender.PARALLEL_CONSUMER, Contender.SPRING_KAFKA, Contender.SHARE_CONSUMER);

    private final List<List<Score>> workloads;

    /** A later row replaces an earlier one for its workload and system. Throws for a line that is not a row. */
    public Report(List<String> lines) {
        Map<String, Map<Contender, Score>> scores = new LinkedHashMap<>();
        lines.stream()
                .filter(line -> !line.isBlank())
                .map(Report::parse)
                .forEach(score -> scores.computeIfAbsent(score.workload(), name -> new EnumMap<>(Contender.class))
                        .put(score.system(), score));
        if (scores.isEmpty()) {
            throw new IllegalArgumentException("there are no rows; pipe in the output of bench/run --json");
        }
        workloads = scores.values().stream()
                .map(bySystem -> List.copyOf(bySystem.values()))
                .toList();
    }

    public String svg() {
        return Bars.draw(workloads);
    }

    /** Each workload's best system is in bold. */
    public String markdown() {
        List<String> heading = new ArrayList<>(List.of("Workload", "Limit"));
        SYSTEMS.forEach(system -> heading.add(Score.title(system)));
        heading.addAll(List.of("Sluice against the limit", "Against the best ordered peer"));
        return Markdown.table(heading, workloads.stream().map(Report::row).toList());
    }

    private static List<String> row(List<Score> scores) {
        Optional<Score> limit = best(scores.stream().filter(Score::isLimit));
        Optional<Score> winner = best(scores.stream().filter(score -> !score.isLimit()));
        Optional<Score> sluice = best(scores.stream().filter(score -> score.system() == Contender.SLUICE));
        Optional<Score> peer = best(scores.stream()
                .filter(score -> !score.isLimit() && score.system() != Contender.SLUICE && score.keepsOrder()));
        List<String> cells =
                new ArrayList<>(List.of("`" + Text.line(scores.get(0).workload()) + "`"));
        cells.add(limit.map(score -> score.labelWithCpu() + (score.system() == Contender.BARE ? ", bare" : ""))
                .orElse(""));
        for (Contender system : SYSTEMS) {
            cells.add(scores.stream()
                    .filter(score -> score.system() == system)
                    .map(score -> winner.equals(Optional.of(score))
                            ? "**" + score.labelWithCpu() + "**"
                            : score.labelWithCpu())
                    .findFirst()
                    .orElse(""));
        }
        for (Optional<Score> other : List.of(limit, peer)) {
            cells.add(sluice.flatMap(own -> other.map(its -> Markdown.number(own.merit() / its.merit(), 2)))
                    .orElse(""));
        }
        return cells;
    }

    private static Optional<Score> best(Stream<Score> scores) {
        return scores.filter(score -> !score.failed()).max(comparingDouble(Score::merit));
    }

    private static Score parse(String line) {
        try {
            JsonNode row = JsonMapper.shared().readTree(line);
            Contender system = JsonMapper.shared().treeToValue(row.required("system"), Contender.class);
            return new Score(row.required("workload").stringValue(), system, row);
        } catch (JacksonException e) {
            throw new IllegalArgumentException(Text.quote(line) + " is not a row of bench/run --json", e);
        }
    }
}
