package dev.sluice.bench.trial;

import java.util.Map;

/**
 * What one run measured.
 *
 * @param capped whether it ran out of time, and was measured on what it had done by then
 */
public record Result(boolean capped, Map<Figure, Double> figures) {}
