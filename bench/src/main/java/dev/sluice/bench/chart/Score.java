package dev.sluice.bench.chart;

import dev.sluice.bench.systems.Contender;
import dev.sluice.bench.trial.Figure;
import java.math.BigDecimal;
import java.math.MathContext;
import tools.jackson.databind.JsonNode;

/** One JSON row of {@code bench/run --json}. */
record Score(String workload, Contender system, JsonNode row) {
    /** Runs differ by more than a fourth digit could say. */
    private static final MathContext PRECISION = new MathContext(3);

    boolean failed() {
        return !row.has(Figure.RATE.field());
    }

    /** Whether it is judged by its wait, where less is better, and not by its rate. */
    boolean isLatency() {
        return row.has(Figure.P50.field());
    }

    boolean isLimit() {
        return system == Contender.BARE || system == Contender.BOUND;
    }

    boolean keepsOrder() {
        return row.path("keyOrder").asBoolean(false);
    }

    /** The length of its bar. */
    double value() {
        return figure(isLatency() ? Figure.P50 : Figure.RATE);
    }

    /** More is better. */
    double merit() {
        return isLatency() ? 1 / value() : value();
    }

    String label() {
        if (failed()) {
            return "failed";
        }
        return isLatency()
                ? Markdown.number(value(), 2) + " / " + Markdown.number(figure(Figure.P99), 1) + " ms"
                : Markdown.number(BigDecimal.valueOf(value()).round(PRECISION).doubleValue(), 0);
    }

    String labelWithCpu() {
        double cpu = figure(Figure.CPU);
        return cpu == 0 || isLatency() ? label() : label() + " (" + Markdown.number(cpu, cpu < 10 ? 1 : 0) + ")";
    }

    static String title(Contender system) {
        return switch (system) {
            case SLUICE -> "Sluice";
            case BARE -> "Bare Kafka client";
            case BOUND -> "Computed limit";
            case PARALLEL_CONSUMER -> "Parallel Consumer";
            case SPRING_KAFKA -> "Spring Kafka";
            case SHARE_CONSUMER -> "Share consumer (no order)";
        };
    }

    private double figure(Figure figure) {
        return row.path(figure.field()).asDouble(0);
    }
}
